-- So that no list that is shown, and no batch of expiry, has to pass over rows that it does not want.
CREATE INDEX settled_messages ON messages (sent_at) WHERE NOT open;
CREATE INDEX unanswered_requests ON messages (position) WHERE open AND NOT on_its_way AND receiver != 'person';
CREATE INDEX events_about_no_message ON events (at) WHERE subject NOT GLOB 'm-*';
CREATE INDEX terminals_by_name ON terminals (name) WHERE NOT removed;

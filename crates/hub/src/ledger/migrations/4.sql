-- A reply that is the final message of its sender's turn.
ALTER TABLE messages ADD COLUMN printed INTEGER NOT NULL DEFAULT 0;
-- The time of the failed turn that no longer holds messages back.
ALTER TABLE terminals ADD COLUMN dismissed_failure INTEGER;

-- So that no number of unread replies hides what agents have sent the person of their own accord.
CREATE INDEX requests_to_the_person ON messages (position) WHERE open AND receiver = 'person' AND kind = 'request';
CREATE INDEX messages_for_the_person ON messages (sender) WHERE open AND receiver = 'person' AND kind <> 'reply';

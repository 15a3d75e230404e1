CREATE TABLE projects (
    folder TEXT PRIMARY KEY,
    layout TEXT NOT NULL
) STRICT;

CREATE TABLE terminals (
    id             TEXT PRIMARY KEY,
    project_folder TEXT NOT NULL,
    project        TEXT NOT NULL,
    name           TEXT NOT NULL,
    generation     INTEGER NOT NULL,
    launched_agent TEXT,
    seen_agent     TEXT,
    agent_pid      INTEGER,
    keeper_pid     INTEGER,
    program_pid    INTEGER,
    closed_at      INTEGER,
    -- JSON: the command, the folder, and the variables that are no secret.
    recipe         TEXT NOT NULL,
    -- JSON, or null for none: what resumes its agent, and who delegated to it.
    saved          TEXT,
    delegation     TEXT,
    -- The row stays for the messages that name it.
    removed        INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE UNIQUE INDEX terminal_names ON terminals (project_folder, name) WHERE NOT removed;

-- Permission sets are JSON arrays of names. A quarantine is JSON too.
CREATE TABLE links (
    id          TEXT PRIMARY KEY,
    source      TEXT NOT NULL REFERENCES terminals,
    target      TEXT NOT NULL REFERENCES terminals,
    mode        TEXT NOT NULL,
    granted     TEXT NOT NULL,
    requested   TEXT NOT NULL,
    withheld    TEXT NOT NULL,
    quarantine  TEXT,
    UNIQUE (source, target)
) STRICT;
CREATE INDEX links_by_target ON links (target);

-- A sender or receiver is a terminal's id or 'person'. Times are milliseconds since the Unix epoch.
CREATE TABLE messages (
    position      INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    kind          TEXT NOT NULL,
    sender        TEXT NOT NULL,
    receiver      TEXT NOT NULL,
    via           TEXT REFERENCES terminals,
    reply_to      TEXT REFERENCES messages (id),
    key           TEXT,
    sent_at       INTEGER NOT NULL,
    -- JSON: the state's name, with its reason or evidence.
    state         TEXT NOT NULL,
    on_its_way    INTEGER NOT NULL,
    -- On its way, a request without its answer, or a reply that the person has not read.
    open          INTEGER NOT NULL,
    approved      INTEGER NOT NULL,
    typed         INTEGER NOT NULL,
    now           INTEGER NOT NULL DEFAULT 0,
    round         TEXT,
    -- JSON, or null for none.
    notice        TEXT,
    artifact      TEXT,
    closed        TEXT,
    original_body TEXT,
    body          TEXT NOT NULL,
    UNIQUE (sender, key)
) STRICT;
CREATE INDEX messages_on_their_way ON messages (receiver, sender) WHERE on_its_way;
CREATE INDEX open_messages_by_receiver ON messages (receiver) WHERE open;
CREATE INDEX messages_by_sender ON messages (sender, open);
CREATE INDEX messages_by_pair ON messages (sender, receiver, sent_at);
CREATE INDEX messages_by_input ON messages (via, on_its_way) WHERE via IS NOT NULL;
CREATE INDEX replies ON messages (reply_to) WHERE reply_to IS NOT NULL;
CREATE INDEX rounds ON messages (round) WHERE round IS NOT NULL;
CREATE INDEX notices ON messages (notice) WHERE notice IS NOT NULL;

CREATE TABLE events (
    position INTEGER PRIMARY KEY,
    at       INTEGER NOT NULL,
    subject  TEXT NOT NULL,
    event    TEXT NOT NULL,
    text     TEXT NOT NULL,
    -- Activity shows those with a topic, and a message's timeline those with a step.
    topic    TEXT,
    step     TEXT
) STRICT;
CREATE INDEX events_by_subject ON events (subject);
CREATE INDEX feed ON events (position) WHERE topic IS NOT NULL;
CREATE INDEX feed_by_topic ON events (topic) WHERE topic IS NOT NULL;

-- The words of each event with a topic, by its position, as `search.rs` spaces them.
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = "unicode61 categories 'L* N* M*'"
);

-- Agent Input's saved text and history, in the editor's own form.
CREATE TABLE drafts (
    terminal TEXT PRIMARY KEY REFERENCES terminals ON DELETE CASCADE,
    text     TEXT NOT NULL
) STRICT;
CREATE TABLE prompts (
    position INTEGER PRIMARY KEY,
    terminal TEXT NOT NULL REFERENCES terminals ON DELETE CASCADE,
    text     TEXT NOT NULL
) STRICT;
CREATE INDEX prompts_by_terminal ON prompts (terminal);

-- A fingerprint is the hash of the device's token. A subscription is JSON.
CREATE TABLE devices (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    role         TEXT NOT NULL,
    paired_at    INTEGER NOT NULL,
    fingerprint  TEXT NOT NULL UNIQUE,
    subscription TEXT
) STRICT;

-- The keys of the page's calls that were carried out lately.
CREATE TABLE actions (
    key TEXT PRIMARY KEY,
    at  INTEGER NOT NULL
) STRICT;
CREATE INDEX actions_by_time ON actions (at);

-- Single JSON values that one hub leaves for the next.
CREATE TABLE kept (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

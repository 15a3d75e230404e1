-- A project on one of these has `name:` before its folder.
CREATE TABLE hosts (
    name        TEXT PRIMARY KEY,
    target      TEXT NOT NULL,
    program     TEXT,
    -- Names the outpost's home there.
    outpost     TEXT NOT NULL,
    -- JSON: the variables for ssh that are no secret, and what the host last said of itself.
    environment TEXT NOT NULL,
    survey      TEXT NOT NULL
) STRICT;

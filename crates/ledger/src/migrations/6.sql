-- A restored backup has it as held, and it may have been delivered since.
ALTER TABLE messages ADD COLUMN in_doubt INTEGER NOT NULL DEFAULT 0;

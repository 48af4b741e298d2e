-- From format version 2 to 3. schema.sql describes the new columns and tables.

ALTER TABLE run ADD COLUMN note TEXT NOT NULL DEFAULT '';
ALTER TABLE run ADD COLUMN definition TEXT;

CREATE TABLE labels (
    board   TEXT    PRIMARY KEY,
    depth   INTEGER NOT NULL,
    winning TEXT    NOT NULL,
    drawing TEXT    NOT NULL
) WITHOUT ROWID;

ALTER TABLE engines ADD COLUMN is_deterministic INTEGER NOT NULL DEFAULT 1;
ALTER TABLE engines ADD COLUMN footnote TEXT NOT NULL DEFAULT '';
ALTER TABLE engines ADD COLUMN secrets TEXT;
ALTER TABLE engines ADD COLUMN ignored_changes TEXT NOT NULL DEFAULT '[]';
-- Version 2 kept no traits, but a language model shows by what it ran on.
UPDATE engines SET is_deterministic = 0
WHERE id IN (SELECT engine FROM setups WHERE runs_on = 'Chat server');

ALTER TABLE setups ADD COLUMN fit_seconds REAL;

CREATE TABLE parts (
    engine INTEGER NOT NULL REFERENCES engines,
    seed   INTEGER NOT NULL,
    board  TEXT    NOT NULL,
    part   TEXT    NOT NULL
);

CREATE TABLE postponed (
    engine     INTEGER NOT NULL REFERENCES engines,
    turn       INTEGER NOT NULL,
    rejections INTEGER NOT NULL,
    PRIMARY KEY (engine, turn)
) WITHOUT ROWID;

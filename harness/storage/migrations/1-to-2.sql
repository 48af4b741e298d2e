-- From format version 1 to 2. schema.sql describes the new columns.

ALTER TABLE run ADD COLUMN is_file INTEGER NOT NULL DEFAULT 0;
UPDATE run SET is_file = NOT (
    is_sample
    OR suite IN ('all', 'decisive', 'canonical')
    OR suite GLOB 'sample:[0-9]*'
    OR suite GLOB 'decisive:[0-9]*'
);

ALTER TABLE commands ADD COLUMN revision TEXT;

ALTER TABLE engines ADD COLUMN spec TEXT NOT NULL DEFAULT '';
ALTER TABLE engines ADD COLUMN counters TEXT NOT NULL DEFAULT '[]';
UPDATE engines SET spec = label;

CREATE TABLE files (
    engine INTEGER NOT NULL REFERENCES engines,
    path   TEXT    NOT NULL,
    digest TEXT,
    PRIMARY KEY (engine, path)
) WITHOUT ROWID;

ALTER TABLE decisions ADD COLUMN weights TEXT;
ALTER TABLE decisions ADD COLUMN attempts INTEGER NOT NULL DEFAULT 1;
ALTER TABLE decisions ADD COLUMN transcript TEXT;

ALTER TABLE latencies ADD COLUMN is_alone INTEGER NOT NULL DEFAULT 1;

-- From format version 3 to 4. schema.sql describes the new columns, and upgrade.py the functions.

ALTER TABLE run ADD COLUMN drawing TEXT NOT NULL DEFAULT '';
UPDATE run SET drawing = old_drawing(suite, is_file);
ALTER TABLE run DROP COLUMN is_file;

ALTER TABLE engines ADD COLUMN summary TEXT NOT NULL DEFAULT '';
UPDATE engines SET counters = old_counters(counters);

-- The store, format version 1. It holds what engines said and what it cost, and no scores.

CREATE TABLE run (
    game           TEXT    NOT NULL,  -- rows,columns,k
    suite          TEXT    NOT NULL,  -- a suite's name, or the name of a file
    positions      INTEGER NOT NULL,
    digest         TEXT    NOT NULL,  -- of the positions and their order
    is_sample      INTEGER NOT NULL,
    seed           INTEGER NOT NULL,  -- the first seed; it also draws the samples
    latency_sample INTEGER NOT NULL   -- how many positions are timed
);

-- Each command that worked on the run.
CREATE TABLE commands (
    started TEXT NOT NULL,  -- UTC
    command TEXT NOT NULL,
    version TEXT NOT NULL   -- of noughts
);

CREATE TABLE engines (
    id          INTEGER PRIMARY KEY,
    label       TEXT    NOT NULL UNIQUE,
    fingerprint TEXT,              -- SHA-256 over its source and rule files; null if it never loaded
    options     TEXT    NOT NULL,  -- JSON, defaults included
    limits      TEXT    NOT NULL,  -- JSON
    seeds       INTEGER NOT NULL,  -- how many were asked for
    note        TEXT               -- why it is incomplete
);

CREATE TABLE machines (
    id     INTEGER PRIMARY KEY,
    host   TEXT    NOT NULL,
    cpu    TEXT    NOT NULL,
    cores  INTEGER NOT NULL,
    system TEXT    NOT NULL,
    python TEXT    NOT NULL,
    UNIQUE (host, cpu, cores, system, python)
);

-- Each way in which an engine was set up: where, and on what.
CREATE TABLE setups (
    engine   INTEGER NOT NULL REFERENCES engines,
    machine  INTEGER NOT NULL REFERENCES machines,
    runs_on  TEXT    NOT NULL,
    versions TEXT    NOT NULL,  -- JSON
    seconds  REAL,              -- measured with no other worker running; otherwise null
    UNIQUE (engine, machine, runs_on, versions)
);

CREATE TABLE decisions (
    engine     INTEGER NOT NULL REFERENCES engines,
    seed       INTEGER NOT NULL,
    turn       INTEGER NOT NULL,  -- its place in the order of asking
    position   INTEGER NOT NULL,  -- its place in the suite or file
    board      TEXT    NOT NULL,
    status     TEXT    NOT NULL,
    move       INTEGER,
    candidates TEXT    NOT NULL,  -- cells, with spaces between them
    costs      TEXT,              -- JSON
    message    TEXT,
    seconds    REAL,              -- beside other workers, and shared within a batch: not a latency
    PRIMARY KEY (engine, seed, turn)
) WITHOUT ROWID;

CREATE TABLE latencies (
    engine  INTEGER NOT NULL REFERENCES engines,
    board   TEXT    NOT NULL,
    status  TEXT    NOT NULL,
    seconds REAL,                         -- the limit, for a timeout; null for an error
    machine INTEGER REFERENCES machines,  -- null where the fault was not tried a second time
    PRIMARY KEY (engine, board)
) WITHOUT ROWID;

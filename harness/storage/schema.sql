-- The store, format version 4. It holds what engines said and what it cost, and no scores.

CREATE TABLE run (
    game           TEXT    NOT NULL,  -- its name, such as 3,3,3
    suite          TEXT    NOT NULL,  -- a suite's name, or the name of a file
    positions      INTEGER NOT NULL,
    digest         TEXT    NOT NULL,  -- of the positions and their order
    is_sample      INTEGER NOT NULL,
    seed           INTEGER NOT NULL,  -- the first seed; it also draws the samples
    latency_sample INTEGER NOT NULL,  -- how many positions are timed
    note           TEXT    NOT NULL DEFAULT '',  -- which positions were asked for and are not there
    definition     TEXT,              -- JSON; null if the game's lines are the straight ones
    drawing        TEXT    NOT NULL DEFAULT ''   -- JSON: the suite's kind, count and method
);

-- The true values of the positions, where the game is too large to be solved whole.
CREATE TABLE labels (
    board   TEXT    PRIMARY KEY,
    depth   INTEGER NOT NULL,
    winning TEXT    NOT NULL,  -- cells, with spaces between them
    drawing TEXT    NOT NULL
) WITHOUT ROWID;

-- Each command that worked on the run.
CREATE TABLE commands (
    started  TEXT NOT NULL,  -- UTC
    command  TEXT NOT NULL,  -- with secrets masked
    version  TEXT NOT NULL,  -- of noughts
    revision TEXT            -- its commit, if that is known
);

CREATE TABLE engines (
    id          INTEGER PRIMARY KEY,
    label       TEXT    NOT NULL UNIQUE,
    fingerprint TEXT,              -- SHA-256 over its source and rule files; null if it never loaded
    options     TEXT    NOT NULL,  -- JSON, defaults included
    limits      TEXT    NOT NULL,  -- JSON
    seeds       INTEGER NOT NULL,  -- how many were asked for
    note        TEXT,              -- why it is incomplete
    spec        TEXT    NOT NULL DEFAULT '',   -- without secrets and incidental options
    counters    TEXT    NOT NULL DEFAULT '[]', -- JSON: the cost counters that it declares
    is_deterministic INTEGER NOT NULL DEFAULT 1,
    footnote         TEXT    NOT NULL DEFAULT '',   -- what it declares must go with its figures
    secrets          TEXT,                          -- a salted digest of the values that are masked
    ignored_changes  TEXT    NOT NULL DEFAULT '[]', -- JSON: files that changed, and were ignored
    summary          TEXT    NOT NULL DEFAULT ''    -- what it is, in one line
);

-- The user's files that an engine has opened.
CREATE TABLE files (
    engine INTEGER NOT NULL REFERENCES engines,
    path   TEXT    NOT NULL,  -- from the folder that the command ran in, if it lies under that;
                              -- with a *, a pattern of files that the engine chooses from
    digest TEXT,              -- SHA-256; null for a pattern or a file that the engine writes;
                              -- empty for a file that appeared while the engine ran
    PRIMARY KEY (engine, path)
) WITHOUT ROWID;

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
    fit_seconds REAL,           -- to learn from its examples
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
    weights    TEXT,              -- the probability of each candidate; null if they are tied
    attempts   INTEGER NOT NULL DEFAULT 1,
    transcript TEXT,
    PRIMARY KEY (engine, seed, turn)
) WITHOUT ROWID;

-- What has been paid for on boards that have no decision yet, such as some of a model's replies.
CREATE TABLE parts (
    engine INTEGER NOT NULL REFERENCES engines,
    seed   INTEGER NOT NULL,
    board  TEXT    NOT NULL,
    part   TEXT    NOT NULL
);

-- Positions that a server has failed on. A resume asks them after all others.
CREATE TABLE postponed (
    engine     INTEGER NOT NULL REFERENCES engines,
    turn       INTEGER NOT NULL,
    rejections INTEGER NOT NULL,  -- how often it was turned down outright
    PRIMARY KEY (engine, turn)
) WITHOUT ROWID;

CREATE TABLE latencies (
    engine  INTEGER NOT NULL REFERENCES engines,
    board   TEXT    NOT NULL,
    status  TEXT    NOT NULL,
    seconds REAL,                         -- the limit, for a timeout; null for an error
    machine INTEGER REFERENCES machines,  -- null where the fault was not tried a second time
    is_alone INTEGER NOT NULL DEFAULT 1,  -- 0 if taken from the run's own requests
    PRIMARY KEY (engine, board)
) WITHOUT ROWID;

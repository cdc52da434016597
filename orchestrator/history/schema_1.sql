-- The history's first schema. A change goes in a new file, which history.c lists after this one.
-- Times are seconds since 1970. States and outcomes are the words that result.json uses.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE,            -- GitHub's id; NULL for a run made elsewhere
    started REAL NOT NULL,
    branch TEXT,
    commit_id TEXT,
    url TEXT,
    edited INTEGER NOT NULL,    -- what it tested may differ from its commit
    planned INTEGER NOT NULL,   -- it lists every cell that was to run
    empty_on_purpose INTEGER NOT NULL,
    fetched_attempt INTEGER NOT NULL DEFAULT 0  -- up to which --fetch has taken it whole
);
CREATE INDEX runs_by_start ON runs (started);

-- Jobs outside the matrix.
CREATE TABLE jobs (
    run INTEGER NOT NULL REFERENCES runs,
    name TEXT NOT NULL,
    conclusion TEXT NOT NULL,
    url TEXT,
    PRIMARY KEY (run, name)
) WITHOUT ROWID;

-- What is the same from night to night is kept once: test lists, matrices, versions, messages.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL
);

-- Each try at a cell. Which of them counts is decided on reading, so their order does not matter.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    digest TEXT,                -- of its file; NULL if it left none
    cell TEXT NOT NULL,
    shard TEXT,
    state TEXT NOT NULL,
    reason TEXT,
    attempt INTEGER NOT NULL,
    runner TEXT,
    url TEXT,
    queue_seconds REAL NOT NULL,
    seconds REAL NOT NULL,
    started REAL NOT NULL,
    partial INTEGER NOT NULL,
    is_foreign INTEGER NOT NULL,        -- another tool made it
    device TEXT,
    gpus INTEGER NOT NULL,
    matrix INTEGER REFERENCES texts,
    versions INTEGER REFERENCES texts,
    roster INTEGER REFERENCES texts,    -- which tests ran or skipped; see test_list.h
    failures INTEGER REFERENCES texts,  -- which of those failed or were flaky, likewise
    not_run INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    flaky INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    quarantined INTEGER NOT NULL
);
CREATE INDEX results_by_run ON results (run);
CREATE INDEX results_by_digest ON results (digest);

-- None is ever deleted: test lists refer to their ids, which start at 1 and have no gaps.
CREATE TABLE tests (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    seconds REAL,               -- a moving average over its passes
    passes INTEGER NOT NULL DEFAULT 0,
    last_pass REAL NOT NULL DEFAULT 0
);

-- Only of tests that did not pass at once. Test 0 stands for the cell, and has its problems.
CREATE TABLE attempts (
    result INTEGER NOT NULL REFERENCES results,
    test INTEGER NOT NULL,
    number INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    seconds REAL NOT NULL,
    message INTEGER REFERENCES texts,
    log INTEGER,                -- in logs, until it is pruned
    PRIMARY KEY (result, test, number)
) WITHOUT ROWID;

-- An id is never used again, so that an attempt whose log was pruned cannot get another's.
CREATE TABLE logs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    written REAL NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX logs_by_age ON logs (written);

CREATE TABLE metrics (
    id INTEGER PRIMARY KEY,
    test INTEGER NOT NULL REFERENCES tests,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    UNIQUE (test, name, unit, higher_is_better)
);

CREATE TABLE samples (
    result INTEGER NOT NULL REFERENCES results,
    metric INTEGER NOT NULL REFERENCES metrics,
    value REAL NOT NULL,
    spread REAL,
    PRIMARY KEY (result, metric)
) WITHOUT ROWID;

-- What the verdict, coverage and cost need besides. Rows from before have the defaults.
-- From here on, a long log or test list is a compressed blob; see database.h.

-- GitHub has said when it began, so no runner's clock moves it.
ALTER TABLE runs ADD COLUMN surveyed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE results ADD COLUMN untested INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN optional INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN elsewhere INTEGER NOT NULL DEFAULT 0;    -- tests of other shards
ALTER TABLE results ADD COLUMN setup_seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN skips INTEGER REFERENCES texts;          -- why; see test_details.h
ALTER TABLE results ADD COLUMN test_seconds REAL;                       -- the sum over its tests

-- Where the whole log is: within the run's artifact, or on the machine that has the history.
ALTER TABLE logs ADD COLUMN path TEXT;

-- Each test's time, for the recent results; see test_details.h.
CREATE TABLE times (
    result INTEGER PRIMARY KEY REFERENCES results,
    text TEXT NOT NULL
);

-- The project's setting, for calls that are made without its file.
CREATE TABLE keep_logs (
    cell TEXT PRIMARY KEY,
    days INTEGER NOT NULL
) WITHOUT ROWID;

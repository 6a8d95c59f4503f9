-- Times are seconds since 1970.

-- `setup` stands for the rules and sources that were chosen: only runs that share it can be compared.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    git_commit TEXT,
    setup TEXT NOT NULL,
    summary TEXT NOT NULL
);

-- Large values that are only ever replaced whole: the latest measurement, the state of the search for orders.
CREATE TABLE documents (name TEXT PRIMARY KEY, content BLOB NOT NULL);

-- One invocation of one test. Our own have their id as `class` and the invocation as `name`.
-- Its outcomes in jobs up to `cleared_through` are no evidence.
CREATE TABLE cases (
    id INTEGER PRIMARY KEY,
    imported INTEGER NOT NULL,
    class TEXT NOT NULL,
    name TEXT NOT NULL,
    cleared_through INTEGER NOT NULL DEFAULT 0,
    UNIQUE (imported, class, name)
);

-- One execution of a suite. `code` is a commit or a digest, where known; `passed` is a roaring bitmap of cases.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    imported INTEGER NOT NULL,
    time INTEGER NOT NULL,
    code TEXT,
    passed BLOB NOT NULL
);

CREATE INDEX jobs_by_time ON jobs (time);

-- One way to fail, with the first message that showed it, from which a migration can make the pattern anew.
CREATE TABLE symptoms (id INTEGER PRIMARY KEY, pattern TEXT NOT NULL UNIQUE, example TEXT NOT NULL);

CREATE TABLE failures (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    test_case INTEGER NOT NULL REFERENCES cases,
    symptom INTEGER REFERENCES symptoms,
    PRIMARY KEY (job, test_case)
) WITHOUT ROWID;

-- `code` is empty where it wasn't known.
CREATE TABLE imported_files (
    digest BLOB NOT NULL,
    code TEXT NOT NULL,
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    PRIMARY KEY (digest, code)
) WITHOUT ROWID;

CREATE INDEX imported_files_by_job ON imported_files (job);

-- Evidence that doesn't follow from the jobs. Its `source` is `orders` or `shards`.
CREATE TABLE evidence (source TEXT NOT NULL, test TEXT NOT NULL, time INTEGER NOT NULL, sentence TEXT NOT NULL);

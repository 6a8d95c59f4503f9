-- A job's `time` is now when it ran, which may be long before it was `stored`.
ALTER TABLE jobs ADD COLUMN stored INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET stored = time;
CREATE INDEX jobs_by_storing ON jobs (stored);

-- NULL where it isn't known.
ALTER TABLE jobs ADD COLUMN branch TEXT;

-- A job that is no run of the suite, such as the rerun of one test, is only evidence. Earlier versions left out of
-- their own runs each test that never passed, so those are no more than that.
ALTER TABLE jobs ADD COLUMN is_suite INTEGER NOT NULL DEFAULT 0;
UPDATE jobs SET is_suite = imported;

-- The time of all its tests, and how many more times it ran each.
ALTER TABLE jobs ADD COLUMN seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN repeats INTEGER NOT NULL DEFAULT 0;

-- How many tries failed, and what they took. `passes` counts only if the job's `passed` has the case.
-- `message` is NULL where it is the symptom's example.
ALTER TABLE failures ADD COLUMN tries INTEGER NOT NULL DEFAULT 1;
ALTER TABLE failures ADD COLUMN passes INTEGER NOT NULL DEFAULT 1;
ALTER TABLE failures ADD COLUMN seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE failures ADD COLUMN message TEXT;

-- When it was cleared. A job that ran before then is no evidence, even if it is imported later.
ALTER TABLE cases ADD COLUMN cleared_at INTEGER NOT NULL DEFAULT 0;

-- +goose Up

-- pruned is 1 while a task's rows and files are being erased, and then 2.
-- kept_from is the time believed at its end, in case the clock had been set back.
ALTER TABLE tasks ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN pruned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN kept_from INTEGER NOT NULL DEFAULT 0;

CREATE INDEX whole_tasks ON tasks (id) WHERE pruned = 0;
CREATE INDEX half_erased_tasks ON tasks (id) WHERE pruned = 1;

-- A seal without a task is that of an event.
CREATE TABLE new_seals (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    task INTEGER UNIQUE,
    hash BLOB NOT NULL
) STRICT;
INSERT INTO new_seals SELECT id, task, hash FROM seals;
DROP TABLE seals;
ALTER TABLE new_seals RENAME TO seals;

-- What was pinned and pruned, and under which keep. These outlive all rows.
CREATE TABLE events (
    seal      INTEGER PRIMARY KEY,
    time      INTEGER NOT NULL,
    kind      TEXT    NOT NULL,
    task      INTEGER NOT NULL DEFAULT 0,
    keep      INTEGER NOT NULL DEFAULT 0,
    row_count INTEGER NOT NULL DEFAULT 0,
    last_row  INTEGER NOT NULL DEFAULT 0,
    last_time INTEGER NOT NULL DEFAULT 0,
    head      BLOB
) STRICT;

CREATE INDEX events_by_task ON events (task);

-- One row: the time that pruning believes, and a leap from it that it does not believe yet.
-- The write-ahead log has been emptied of what the events up to scrubbed have pruned.
CREATE TABLE clock (
    believed INTEGER NOT NULL,
    leap     INTEGER NOT NULL,
    scrubbed INTEGER NOT NULL
) STRICT;

INSERT INTO clock VALUES (coalesce((SELECT time FROM journal ORDER BY id DESC LIMIT 1), unixepoch() * 1000000), 0, 0);

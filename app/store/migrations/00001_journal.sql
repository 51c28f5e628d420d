-- +goose Up

-- One hash chain a task. Number 0 is the chain of rows outside any task.
-- Times are microseconds since 1970.
CREATE TABLE tasks (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT    NOT NULL,
    client    TEXT    NOT NULL,
    started   INTEGER NOT NULL,
    ended     INTEGER NOT NULL DEFAULT 0,
    outcome   TEXT    NOT NULL DEFAULT '',
    row_count INTEGER NOT NULL DEFAULT 0,
    first_row INTEGER NOT NULL DEFAULT 0,
    last_row  INTEGER NOT NULL DEFAULT 0,
    head      BLOB
) STRICT;

CREATE INDEX open_tasks ON tasks (id) WHERE ended = 0;

INSERT INTO tasks (id, workspace, client, started) VALUES (0, '', '', 0);

-- There is no index for a request to pay for: a task's rows lie between its
-- first_row and last_row.
CREATE TABLE journal (
    id     INTEGER PRIMARY KEY,
    task   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    type   TEXT    NOT NULL,
    fields TEXT    NOT NULL,
    hash   BLOB    NOT NULL
) STRICT;

-- Finished tasks, chained in the order in which they ended.
CREATE TABLE seals (
    id   INTEGER PRIMARY KEY,
    task INTEGER NOT NULL UNIQUE,
    hash BLOB    NOT NULL
) STRICT;

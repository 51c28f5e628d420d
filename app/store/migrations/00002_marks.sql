-- +goose Up

-- The private sources that a workspace's agents have read. The source is JSON,
-- and since is in microseconds since 1970.
CREATE TABLE marks (
    workspace TEXT    NOT NULL,
    id        TEXT    NOT NULL,
    source    TEXT    NOT NULL,
    since     INTEGER NOT NULL,
    PRIMARY KEY (workspace, id)
) STRICT;

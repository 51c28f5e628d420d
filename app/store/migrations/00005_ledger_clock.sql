-- +goose Up

-- One row: the time on the clock when it was first found behind the ledger's newest entry, or 0.
CREATE TABLE ledger_clock (
    behind_since INTEGER NOT NULL
) STRICT;

INSERT INTO ledger_clock VALUES (0);

-- +goose Up

-- One row a paid call: its reservation, and later its real cost. Amounts are
-- micro-dollars. Times are microseconds since 1970, and never go back from one
-- row to the next. The task cap is counted over an allowance.
CREATE TABLE ledger (
    id        INTEGER PRIMARY KEY,
    time      INTEGER NOT NULL,
    task      TEXT    NOT NULL,
    allowance TEXT    NOT NULL,
    workspace TEXT    NOT NULL,
    amount    INTEGER NOT NULL CHECK (amount >= 0)
) STRICT;

CREATE INDEX ledger_by_time ON ledger (time, workspace, amount);
CREATE INDEX ledger_by_allowance ON ledger (allowance, amount);

-- What the person added to a cap. The owner is an allowance or a workspace.
CREATE TABLE cap_extras (
    time   INTEGER NOT NULL,
    cap    TEXT    NOT NULL CHECK (cap IN ('task', 'workspace')),
    owner  TEXT    NOT NULL,
    amount INTEGER NOT NULL CHECK (amount > 0)
) STRICT;

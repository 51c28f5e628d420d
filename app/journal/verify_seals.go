package journal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
)

// lastKind is the kind of a task's newest event, in a query of the tasks table.
const lastKind = `coalesce((SELECT kind FROM events WHERE task = tasks.id ORDER BY seal DESC LIMIT 1), '')`

// marks checks what the list of tasks says of one against the kind of its newest event.
func (v *verifier) marks(c *chain, kind string) {
	switch pruned := c.pruned != whole; {
	case pruned && (kind != kindPrune || c.number == notes):
		v.problem(c.number, 0, "it is marked as pruned, but the chain records no such pruning")
	case !pruned && kind == kindPrune:
		v.problem(c.number, 0, "it was pruned, but is not marked so")
	case c.pinned != (kind == kindPin):
		v.problem(c.number, 0, "its pin is not as the chain records it")
	}
}

// seals walks the one chain of finished tasks and events.
func (v *verifier) seals(ctx context.Context) error {
	var previous []byte
	var id int64
	found := v.wanted == nil
	err := each(ctx, v.tx, `SELECT id, task, hash FROM seals ORDER BY id`, nil, func(rows *sql.Rows) error {
		var task sql.NullInt64
		var hash []byte
		if err := rows.Scan(&id, &task, &hash); err != nil {
			return err
		}
		before := previous
		previous, found = hash, found || bytes.Equal(hash, v.wanted)
		if task.Valid {
			return v.seal(ctx, task.Int64, before, hash)
		}
		return v.event(ctx, id, before, hash)
	})
	if err != nil {
		return err
	}
	v.report.Seal = hex.EncodeToString(previous)
	if !found {
		v.problem(notes, 0, "the seal %x is not in the chain: the journal was rewritten or rolled back since, or the seal is another's", v.wanted)
	}
	var issued, unsealed int64
	err = v.tx.QueryRowContext(ctx, `SELECT (SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'seals'),
		(SELECT count(*) FROM events WHERE NOT EXISTS (SELECT 1 FROM seals WHERE id = seal AND seals.task IS NULL))`).Scan(&issued, &unsealed)
	if issued > id {
		v.problem(notes, 0, "the newest seal was removed")
	}
	if unsealed > 0 {
		v.problem(notes, 0, "a record of pinning or pruning has no seal")
	}
	return err
}

func (v *verifier) seal(ctx context.Context, task int64, previous, hash []byte) error {
	switch c, err := loadChain(ctx, v.tx, task); {
	case errors.Is(err, sql.ErrNoRows):
		v.problem(task, 0, "it was removed, and only its seal is left")
	case err != nil:
		return err
	case !bytes.Equal(v.hasher.seal(previous, c), hash):
		v.problem(task, 0, "its seal does not match: it was changed, or the task that ended before it was removed")
	}
	return nil
}

func (v *verifier) event(ctx context.Context, seal int64, previous, hash []byte) error {
	var e event
	switch err := v.tx.QueryRowContext(ctx, `SELECT `+eventColumns+` FROM events WHERE seal = ?`, seal).Scan(e.targets()...); {
	case errors.Is(err, sql.ErrNoRows):
		v.problem(notes, 0, "a record of pinning or pruning was removed")
	case err != nil:
		return err
	case !bytes.Equal(v.hasher.event(previous, e), hash):
		v.problem(e.task, 0, "a record of pinning or pruning was changed, or the seal before it was removed")
	}
	switch e.kind {
	case kindKeep:
		v.keep = e.keep
	case kindTrim:
		v.oldEnough(e, e.lastTime)
	case kindPrune:
		return v.pruning(ctx, seal, e)
	}
	return nil
}

func (v *verifier) pruning(ctx context.Context, seal int64, e event) error {
	var ended int64
	var before string
	err := v.tx.QueryRowContext(ctx, `SELECT coalesce((SELECT ended FROM tasks WHERE id = ?1), 0),
		coalesce((SELECT kind FROM events WHERE task = ?1 AND seal < ?2 ORDER BY seal DESC LIMIT 1), '')`, e.task, seal).Scan(&ended, &before)
	if before == kindPin {
		v.problem(e.task, 0, "it was pruned while it was pinned")
	}
	if ended == 0 {
		v.problem(e.task, 0, "it was pruned before it had ended")
	}
	v.oldEnough(e, ended)
	return err
}

func (v *verifier) oldEnough(e event, since int64) {
	if v.keep <= 0 || since > e.time-v.keep {
		v.problem(e.task, 0, "its rows were pruned sooner than the recorded journal.keep allows")
	}
}

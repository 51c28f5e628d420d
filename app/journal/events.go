package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// The kinds of event. Pins, unpins and prunings also leave a row of that type, outside any task.
const (
	kindKeep  = "keep" // the keep under which later events prune
	kindPin   = "pin"
	kindUnpin = "unpin"
	kindPrune = "prune"
	kindTrim  = "trim" // the oldest rows outside any task were pruned
)

// event is a row of the events table: a link among the seals, and so never pruned.
type event struct {
	time       int64
	kind       string
	task, keep int64
	// A trim has the count of all rows trimmed so far, and the ID, time and hash of the last.
	rows, lastRow, lastTime int64
	head                    []byte
}

const eventColumns = `time, kind, task, keep, row_count, last_row, last_time, head`

func (e *event) targets() []any {
	return []any{&e.time, &e.kind, &e.task, &e.keep, &e.rows, &e.lastRow, &e.lastTime, &e.head}
}

func (h *hasher) event(previous []byte, e event) []byte {
	return h.sum("gatehouse event 1", previous, []int64{e.time, e.task, e.keep, e.rows, e.lastRow, e.lastTime}, e.kind, string(e.head))
}

// lastEvent returns the newest keep or trim, or a zero event.
func lastEvent(ctx context.Context, db querier, kind string) (e event, err error) {
	err = db.QueryRowContext(ctx, `SELECT `+eventColumns+` FROM events WHERE task = 0 AND kind = ? ORDER BY seal DESC LIMIT 1`, kind).Scan(e.targets()...)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return e, err
}

func newestSeal(tx *sql.Tx) (hash []byte, err error) {
	if err = tx.QueryRow(`SELECT hash FROM seals ORDER BY id DESC LIMIT 1`).Scan(&hash); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return hash, err
}

func addEvent(tx *sql.Tx, e event) error {
	previous, err := newestSeal(tx)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(`INSERT INTO seals (hash) VALUES (?)`, new(hasher).event(previous, e)); err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO events (seal, `+eventColumns+`) VALUES (last_insert_rowid(), ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.time, e.kind, e.task, e.keep, e.rows, e.lastRow, e.lastTime, e.head)
	return err
}

// addNote tells readers of the log about an event, in the same transaction.
func addNote(tx *sql.Tx, time int64, rowType string, fields any) error {
	w := &writer{tx: tx, chains: map[int64]*chain{}}
	return w.write([]entry{{time: time, rowType: rowType, fields: encodeOrExplain(fields)}})
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// Pin keeps a task from being pruned or, with pinned unset, lets it be. It returns the task as it was before.
func Pin(ctx context.Context, db *sql.DB, id string, pinned bool) (before Summary, err error) {
	e := event{time: now(), kind: kindUnpin}
	if pinned {
		e.kind = kindPin
	}
	err = transact(ctx, db, func(tx *sql.Tx) error {
		c, err := findWhole(ctx, tx, id)
		if err != nil {
			return err
		}
		if before, e.task = c.summary(), c.number; c.pinned == pinned {
			return nil
		}
		if _, err := tx.Exec(`UPDATE tasks SET pinned = ? WHERE id = ?`, pinned, c.number); err != nil {
			return err
		}
		if err := addEvent(tx, e); err != nil {
			return err
		}
		return addNote(tx, e.time, e.kind, map[string]string{"of_task": before.ID})
	})
	if err != nil {
		return Summary{}, fmt.Errorf("%s the task: %w", e.kind, err)
	}
	return before, nil
}

// NewestEvent returns a number that changes whenever a task is pinned, unpinned or pruned.
func NewestEvent(ctx context.Context, db *sql.DB) (int64, error) { return newestEvent(ctx, db) }

func newestEvent(ctx context.Context, db querier) (number int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT coalesce(max(seal), 0) FROM events`).Scan(&number)
	return number, err
}

package journal

import (
	"context"
	"database/sql"
	"errors"
)

// isEvidence holds for a row outside any task that tells of a pinned one, such as a late reply or an export.
const isEvidence = `(type NOT IN ('pin', 'unpin') AND json_valid(fields) AND
	EXISTS (SELECT 1 FROM tasks WHERE tasks.id = CAST(substr(fields ->> 'of_task', 2) AS INTEGER) AND pinned))`

// trim erases the oldest rows outside any task. Their chain then starts from the event.
func (p pass) trim(ctx context.Context) error {
	for {
		last, err := lastEvent(ctx, p.DB, kindTrim)
		if err != nil {
			return err
		}
		next, err := p.nextTrim(ctx, last)
		if err != nil || next.rows == last.rows {
			return err
		}
		err = p.step(ctx, func(tx *sql.Tx) error {
			if err := p.recordKeep(ctx, tx); err != nil {
				return err
			}
			if err := addEvent(tx, next); err != nil {
				return err
			}
			_, err := tx.Exec(`DELETE FROM journal WHERE id > ? AND id <= ? AND task = 0`, last.lastRow, next.lastRow)
			return err
		})
		if err != nil {
			return err
		}
	}
}

func (p pass) nextTrim(ctx context.Context, last event) (event, error) {
	next, count := last, last.rows
	err := each(ctx, p.DB, `SELECT id, time, hash, `+isEvidence+` FROM journal WHERE id > ? AND task = 0 ORDER BY id`,
		[]any{last.lastRow}, func(rows *sql.Rows) error {
			e := event{time: p.now, kind: kindTrim}
			var evidence bool
			if err := rows.Scan(&e.lastRow, &e.lastTime, &e.head, &evidence); err != nil {
				return err
			}
			count++
			switch e.rows = count; {
			case evidence || next.rows-last.rows >= pruneRows:
				return errEnough
			case e.lastTime <= p.now-p.keep:
				next = e
			case e.lastTime <= p.latest: // a row from a wrong future goes with the next old one
				return errEnough
			}
			return nil
		})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return next, err
}

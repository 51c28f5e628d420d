package journal

import (
	"context"
	"database/sql"
	"errors"
)

// isEvidence holds for a row outside any task that tells of a pinned or running one, such as a late reply or an export.
const isEvidence = `(type NOT IN ('pin', 'unpin') AND json_valid(fields) AND EXISTS (SELECT 1 FROM tasks
	WHERE tasks.id = CAST(substr(fields ->> 'of_task', 2) AS INTEGER) AND tasks.id > 0 AND (pinned OR ended = 0)))`

// trimming is a batch of rows that was found when seen was the newest event.
type trimming struct {
	event
	ids  []int64
	seen int64
}

// trim erases the oldest rows outside any task. Their chain then starts from the event.
func (p pass) trim(ctx context.Context) error {
	for {
		next, err := p.nextTrim(ctx)
		if err != nil || len(next.ids) == 0 {
			return err
		}
		if err := p.step(ctx, func(tx *sql.Tx) error { return p.applyTrim(ctx, tx, next) }); err != nil {
			return err
		}
	}
}

// applyTrim does nothing if a task was pinned, or another process has trimmed, since the batch was found.
func (p pass) applyTrim(ctx context.Context, tx *sql.Tx, next trimming) error {
	if newest, err := newestEvent(ctx, tx); err != nil || newest != next.seen {
		return err
	}
	if err := p.recordKeep(ctx, tx); err != nil {
		return err
	}
	if err := addEvent(tx, next.event); err != nil {
		return err
	}
	return deleteRows(tx, next.ids)
}

func (p pass) nextTrim(ctx context.Context) (next trimming, err error) {
	if next.seen, err = newestEvent(ctx, p.DB); err != nil {
		return next, err
	}
	last, err := lastEvent(ctx, p.DB, kindTrim)
	if err != nil {
		return next, err
	}
	var ids []int64
	err = each(ctx, p.DB, `SELECT id, time, hash, `+isEvidence+` FROM journal WHERE id > ? AND task = 0 ORDER BY id`,
		[]any{last.lastRow}, func(rows *sql.Rows) error {
			e := event{time: p.now, kind: kindTrim}
			var evidence bool
			if err := rows.Scan(&e.lastRow, &e.lastTime, &e.head, &evidence); err != nil {
				return err
			}
			ids = append(ids, e.lastRow)
			switch e.rows = last.rows + int64(len(ids)); {
			case evidence || len(next.ids) >= pruneRows:
				return errEnough
			case e.lastTime <= p.now-p.keep:
				next.event, next.ids = e, ids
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

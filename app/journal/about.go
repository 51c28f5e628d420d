package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"time"
)

// About yields, in order, the rows outside any task that name a task in
// `of_task`, such as those of a later export. Its consumer must not use db.
func About(ctx context.Context, db *sql.DB, task string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		c, err := findChain(ctx, db, task)
		if err != nil {
			yield(Row{}, err)
			return
		}
		err = each(ctx, db, `SELECT id, time, type, fields FROM journal
			WHERE id > ? AND task = ? AND json_valid(fields) AND fields ->> 'of_task' = ? ORDER BY id`,
			[]any{c.firstRow, notes, taskID(c.number)}, func(rows *sql.Rows) error {
				var r record
				if err := rows.Scan(&r.id, &r.time, &r.rowType, &r.fields); err != nil {
					return err
				}
				if !yield(Row{r.id, time.UnixMicro(r.time), "", r.rowType, json.RawMessage(r.fields)}, nil) {
					return errEnough
				}
				return nil
			})
		if err != nil && !errors.Is(err, errEnough) {
			yield(Row{}, fmt.Errorf("read the journal: %w", err))
		}
	}
}

package journal

import (
	"context"
	"database/sql"
	"fmt"
)

// OutcomeAbandoned is the outcome of a task whose core ended before it did.
const OutcomeAbandoned = "abandoned"

// CloseAbandoned ends each task that is still open, and returns their ids. It
// is for a core that holds the home's lock and has begun no task yet.
func (j *Journal) CloseAbandoned() ([]string, error) {
	ctx := context.Background()
	var open []int64
	err := each(ctx, j.db, `SELECT id FROM tasks WHERE ended = 0 AND id > 0 ORDER BY id`, nil, func(rows *sql.Rows) error {
		open = append(open, 0)
		return rows.Scan(&open[len(open)-1])
	})
	if err != nil {
		return nil, fmt.Errorf("look for abandoned tasks: %w", err)
	}
	var ids []string
	for _, number := range open {
		task := &Task{journal: j, number: number}
		if err := task.End(OutcomeAbandoned, nil); err != nil {
			return ids, err
		}
		ids = append(ids, task.ID())
	}
	return ids, nil
}

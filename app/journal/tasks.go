package journal

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Summary is one task in a listing.
type Summary struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Client    string    `json:"client"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"` // zero while the task is open
	Outcome   string    `json:"outcome,omitempty"`
	Rows      int64     `json:"rows"`
}

// Tasks lists every task, oldest first.
func Tasks(ctx context.Context, db *sql.DB) ([]Summary, error) {
	var tasks []Summary
	err := each(ctx, db, `SELECT `+chainColumns+` FROM tasks WHERE id > 0 ORDER BY id`, nil, func(rows *sql.Rows) error {
		var c chain
		if err := rows.Scan(c.targets()...); err != nil {
			return err
		}
		task := Summary{
			ID: taskID(c.number), Workspace: c.workspace, Client: c.client,
			Started: time.UnixMicro(c.started).UTC(), Outcome: c.outcome, Rows: c.rows,
		}
		if c.ended != 0 {
			task.Ended = time.UnixMicro(c.ended).UTC()
		}
		tasks = append(tasks, task)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the tasks: %w", err)
	}
	return tasks, nil
}

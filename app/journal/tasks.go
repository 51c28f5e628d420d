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
	// A Pinned task is never pruned. Of a Pruned one, only this summary is left.
	Pinned bool `json:"pinned,omitempty"`
	Pruned bool `json:"pruned,omitempty"`
}

// Tasks lists every task, oldest first.
func Tasks(ctx context.Context, db *sql.DB) ([]Summary, error) {
	var tasks []Summary
	err := each(ctx, db, `SELECT `+chainColumns+` FROM tasks WHERE id > 0 ORDER BY id`, nil, func(rows *sql.Rows) error {
		var c chain
		if err := rows.Scan(c.targets()...); err != nil {
			return err
		}
		tasks = append(tasks, c.summary())
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the tasks: %w", err)
	}
	return tasks, nil
}

// FindTask returns one task, or ErrNoTask.
func FindTask(ctx context.Context, db *sql.DB, id string) (Summary, error) {
	c, err := findChain(ctx, db, id)
	if err != nil {
		return Summary{}, err
	}
	return c.summary(), nil
}

func (c *chain) summary() Summary {
	task := Summary{
		ID: taskID(c.number), Workspace: c.workspace, Client: c.client,
		Started: time.UnixMicro(c.started).UTC(), Outcome: c.outcome, Rows: c.rows,
		Pinned: c.pinned, Pruned: c.pruned != whole,
	}
	if c.ended != 0 {
		task.Ended = time.UnixMicro(c.ended).UTC()
	}
	return task
}

// Counts says how many requests a task made, and what became of them.
type Counts struct {
	Requests int64 `json:"requests"`
	Writes   int64 `json:"writes"`  // that were let through
	Refused  int64 `json:"refused"` // for any reason
}

// Count reads one task's rows, which Tasks does not have to. It fails with ErrPruned if they are gone.
func Count(ctx context.Context, db *sql.DB, task string) (Counts, error) {
	c, err := findWhole(ctx, db, task)
	if err != nil {
		return Counts{}, err
	}
	var counts Counts
	err = db.QueryRowContext(ctx, `SELECT count(*),
			count(*) FILTER (WHERE fields ->> 'write' AND fields ->> 'refused' IS NULL), count(fields ->> 'refused')
		FROM journal WHERE id BETWEEN ? AND ? AND task = ? AND type = 'request' AND json_valid(fields)`,
		c.firstRow, c.lastRow, c.number).Scan(&counts.Requests, &counts.Writes, &counts.Refused)
	if err != nil {
		return Counts{}, fmt.Errorf("count the requests of %s: %w", task, err)
	}
	return counts, nil
}

package stats

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"time"

	"gatehouse/app/journal"
)

// eachTask visits the pruned tasks, then the others as they ended, and then the
// open ones. It holds only the tasks that were open at one time.
func eachTask(ctx context.Context, db *sql.DB, q Query, visit func(*task) error) error {
	// One snapshot, so that a task that is pruned meanwhile is counted once.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	if err := eachPruned(ctx, tx, q, visit); err != nil {
		return err
	}
	open := map[int64]*task{}
	var number, micros int64
	var rowType, fields string
	const query = `SELECT task, time, type, fields FROM journal
		WHERE id >= (SELECT min(first_row) FROM tasks WHERE id > 0 AND started >= ?) AND type NOT IN ('call', 'reply', 'used')
		AND (type != 'task_start' OR (SELECT pruned FROM tasks WHERE tasks.id = task) = 0) ORDER BY id`
	err = scan(ctx, tx, query, q.Since.UnixMicro(), []any{&number, &micros, &rowType, &fields}, func() error {
		switch t, at := open[number], time.UnixMicro(micros); {
		case rowType == journal.TypeTaskStart:
			if policy := decode[journal.TaskInfo](fields).Workspace; q.wants(policy, at) {
				open[number] = newTask(taskID(number), policy, at)
			}
		case t == nil:
		case rowType == journal.TypeTaskEnd:
			delete(open, number)
			t.end(decode[struct{ Outcome string }](fields).Outcome, at)
			return visit(t)
		default:
			t.add(rowType, fields)
		}
		return nil
	})
	for _, number := range slices.Sorted(maps.Keys(open)) {
		if err == nil {
			err = visit(open[number])
		}
	}
	return err
}

func eachPruned(ctx context.Context, tx *sql.Tx, q Query, visit func(*task) error) error {
	var number, micros int64
	var policy string
	const query = `SELECT id, started, workspace FROM tasks WHERE id > 0 AND started >= ? AND pruned != 0 ORDER BY id`
	return scan(ctx, tx, query, q.Since.UnixMicro(), []any{&number, &micros, &policy}, func() error {
		t := newTask(taskID(number), policy, time.UnixMicro(micros))
		if t.head.Pruned = 1; !q.wants(policy, t.started) {
			return nil
		}
		return visit(t)
	})
}

// scan reads each row of a query into the targets, and then calls visit.
func scan(ctx context.Context, tx *sql.Tx, query string, since int64, targets []any, visit func() error) error {
	rows, err := tx.QueryContext(ctx, query, since)
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return fmt.Errorf("read the journal: %w", err)
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// The values of tasks.pruned.
const (
	whole = iota
	erasing
	erased
)

// These bound one transaction, for which a write may have to wait.
const (
	pruneTasks = 32
	pruneRows  = 256
	pruneBytes = 1 << 20
)

// Pruner erases what is older than journal.keep. It may be cut off at any
// point: the journal still verifies, and the next Prune goes on.
type Pruner struct {
	DB *sql.DB
	// RemoveFiles, if set, is called for each pruned task until it succeeds.
	RemoveFiles func(task string) error
}

// pass is one pruning. now is the time that it believes, and latest the latest that a row can truly have.
type pass struct {
	*Pruner
	now, latest, keep int64
}

// Prune returns the time before which nothing is kept, which doubts a clock that has leapt.
func (p *Pruner) Prune(ctx context.Context, wall time.Time, keep time.Duration) (before time.Time, err error) {
	believed, err := p.believe(ctx, wall.UnixMicro())
	if err == nil {
		s := pass{p, min(believed, wall.UnixMicro()), max(believed, wall.UnixMicro()) + maxStep, keep.Microseconds()}
		before = time.UnixMicro(s.now - s.keep)
		err = errors.Join(s.tasks(ctx), s.trim(ctx), p.flushPruned(ctx))
	}
	if err != nil {
		return before, fmt.Errorf("prune the journal: %w", err)
	}
	return before, nil
}

func (p *Pruner) believe(ctx context.Context, wall int64) (int64, error) {
	var was clock
	err := p.DB.QueryRowContext(ctx, `SELECT believed, leap FROM clock`).Scan(&was.believed, &was.leap)
	is := was.at(wall)
	if err == nil && (is.leap != was.leap || distance(is.believed, was.believed) >= clockGrain) {
		_, err = p.DB.ExecContext(ctx, `UPDATE clock SET believed = ?, leap = ?`, is.believed, is.leap)
	}
	return is.believed, err
}

// step runs a transaction, and then leaves the database to others for as long.
func (p *Pruner) step(ctx context.Context, work func(*sql.Tx) error) error {
	began := time.Now()
	if err := transact(ctx, p.DB, work); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-time.After(time.Since(began)):
	}
	return nil
}

func (p pass) tasks(ctx context.Context) error {
	var failed error // one folder that cannot be removed must not hold up the others
	for after := int64(notes); ; {
		due, err := p.due(ctx, after)
		if err != nil || len(due) == 0 {
			return errors.Join(err, failed)
		}
		if err := p.step(ctx, func(tx *sql.Tx) error { return p.mark(ctx, tx, due) }); err != nil {
			return err
		}
		for _, after = range due {
			if err := p.erase(ctx, after); failed == nil {
				failed = err
			}
		}
	}
}

func (p pass) due(ctx context.Context, after int64) (due []int64, err error) {
	err = each(ctx, p.DB, `SELECT id FROM tasks INDEXED BY half_erased_tasks WHERE pruned = 1 AND id > ?1 UNION ALL
		SELECT id FROM tasks INDEXED BY whole_tasks WHERE pruned = 0 AND id > ?1 AND ended != 0 AND NOT pinned AND max(ended, kept_from) <= ?2
		ORDER BY id LIMIT ?3`, []any{after, p.now - p.keep, pruneTasks}, func(rows *sql.Rows) error {
		due = append(due, 0)
		return rows.Scan(&due[len(due)-1])
	})
	return due, err
}

// mark puts the pruning on the chain, before anything is erased.
func (p pass) mark(ctx context.Context, tx *sql.Tx, due []int64) error {
	if err := p.recordKeep(ctx, tx); err != nil {
		return err
	}
	var ids []string
	for _, number := range due {
		c, err := loadChain(ctx, tx, number)
		if err != nil {
			return err
		}
		if c.pinned || c.pruned != whole {
			continue
		}
		if _, err := tx.Exec(`UPDATE tasks SET pruned = ? WHERE id = ?`, erasing, number); err != nil {
			return err
		}
		if err := addEvent(tx, event{time: p.now, kind: kindPrune, task: number}); err != nil {
			return err
		}
		ids = append(ids, taskID(number))
	}
	if len(ids) == 0 {
		return nil
	}
	return addNote(tx, p.now, kindPrune, map[string]any{"tasks": ids, "keep_seconds": p.keep / 1e6})
}

func (p pass) recordKeep(ctx context.Context, tx *sql.Tx) error {
	if last, err := lastEvent(ctx, tx, kindKeep); err != nil || last.keep == p.keep {
		return err
	}
	return addEvent(tx, event{time: p.now, kind: kindKeep, keep: p.keep})
}

// erase goes from a task's end to its start, so that what is left is always a chain.
func (p pass) erase(ctx context.Context, number int64) error {
	c, err := loadChain(ctx, p.DB, number)
	if err != nil || c.pruned != erasing {
		return err
	}
	// The mark alone, which anyone can set, must not make Gatehouse destroy a task.
	var kind string
	if err := p.DB.QueryRowContext(ctx, `SELECT `+lastKind+` FROM tasks WHERE id = ?`, number).Scan(&kind); err != nil || kind != kindPrune {
		return err
	}
	var filesErr error
	if p.RemoveFiles != nil {
		filesErr = p.RemoveFiles(taskID(number))
	}
	for last := c.lastRow; last >= c.firstRow; {
		ids, first, err := p.batch(ctx, c, last)
		if err != nil {
			return err
		}
		err = p.step(ctx, func(tx *sql.Tx) error {
			err := deleteRows(tx, ids)
			if err == nil && first == c.firstRow && filesErr == nil {
				_, err = tx.Exec(`UPDATE tasks SET pruned = ? WHERE id = ?`, erased, number)
			}
			return err
		})
		if err != nil {
			return err
		}
		last = first - 1
	}
	return filesErr
}

// batch finds, without holding up a writer, the rows of the batch that ends at last, and where it begins.
func (p pass) batch(ctx context.Context, c *chain, last int64) (ids []int64, first int64, err error) {
	total := 0
	err = each(ctx, p.DB, `SELECT id, octet_length(fields) FROM journal WHERE id BETWEEN ? AND ? AND task = ? ORDER BY id DESC`,
		[]any{c.firstRow, last, c.number}, func(rows *sql.Rows) error {
			var size int
			err := rows.Scan(&first, &size)
			if ids, total = append(ids, first), total+size; err == nil && (len(ids) == pruneRows || total >= pruneBytes) {
				return errEnough
			}
			return err
		})
	if errors.Is(err, errEnough) {
		return ids, first, nil
	}
	return ids, c.firstRow, err
}

// deleteRows names each row: a range would walk, under the write lock, all other tasks' rows in between.
func deleteRows(tx *sql.Tx, ids []int64) error {
	list, err := json.Marshal(ids)
	if err == nil {
		_, err = tx.Exec(`DELETE FROM journal WHERE id IN (SELECT value FROM json_each(?))`, string(list))
	}
	return err
}

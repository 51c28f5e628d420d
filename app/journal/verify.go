package journal

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
)

const (
	maxProblems = 100
	cutShort    = "it was cut short: its last row was removed"
)

// Report is what Verify found.
type Report struct {
	OK     bool  `json:"ok"`
	Rows   int64 `json:"rows"`
	Tasks  int64 `json:"tasks"`
	Pruned int64 `json:"pruned"` // of the tasks
	// Seal is the newest seal, in hex. It vouches for every finished task, pin and pruning.
	Seal     string    `json:"seal"`
	Problems []Problem `json:"problems"` // the first hundred
}

// Problem is one place where the journal is not as it was written.
type Problem struct {
	Task    string `json:"task"`
	Row     int64  `json:"row,omitempty"`
	Message string `json:"message"`
}

func (p Problem) String() string {
	place := "task " + p.Task
	if p.Task == "" {
		place = "outside any task"
	}
	if p.Row != 0 {
		place += fmt.Sprintf(", row %d", p.Row)
	}
	return place + ": " + p.Message
}

// Verify checks every chain in one snapshot, so a core may go on writing. The
// error is for a journal that cannot be read; an altered one is in the Report.
func Verify(ctx context.Context, db *sql.DB) (Report, error) { return VerifySince(ctx, db, nil) }

// VerifySince is Verify, and also checks that a seal noted earlier is still in the chain.
func VerifySince(ctx context.Context, db *sql.DB, seal []byte) (Report, error) {
	return verify(ctx, db, func(v *verifier) (err error) {
		v.wanted = seal
		if v.trimmed, err = lastEvent(ctx, v.tx, kindTrim); err != nil {
			return err
		}
		if err := v.rows(ctx, `1`); err != nil {
			return err
		}
		if err := v.tasks(ctx); err != nil {
			return err
		}
		return v.seals(ctx)
	})
}

// VerifyTask checks one task's rows and, if it has ended, its own seal, which
// the Report then has. It fails with ErrNoTask or ErrPruned.
func VerifyTask(ctx context.Context, db *sql.DB, id string) (Report, error) {
	return verify(ctx, db, func(v *verifier) error {
		c, err := findWhole(ctx, v.tx, id)
		if err != nil {
			return err
		}
		v.report.Tasks = 1
		if err := v.rows(ctx, `id BETWEEN ? AND ? AND task = ?`, c.firstRow, c.lastRow, c.number); err != nil {
			return err
		}
		if v.report.Rows == 0 || len(v.walks) > 0 {
			v.problem(c.number, c.lastRow, cutShort)
		}
		var previous, hash []byte
		err = v.tx.QueryRowContext(ctx, `SELECT hash, (SELECT hash FROM seals AS earlier WHERE earlier.id < seals.id ORDER BY id DESC LIMIT 1)
			FROM seals WHERE task = ?`, c.number).Scan(&hash, &previous)
		switch {
		case err == nil:
			v.report.Seal = hex.EncodeToString(hash)
			return v.seal(ctx, c.number, previous, hash)
		case !errors.Is(err, sql.ErrNoRows):
			return err
		case c.ended != 0:
			v.problem(c.number, 0, "its seal was removed")
		}
		return nil
	})
}

func verify(ctx context.Context, db *sql.DB, check func(*verifier) error) (Report, error) {
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Report{}, fmt.Errorf("verify the journal: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	v := &verifier{tx: tx, walks: map[int64]*walk{}, report: Report{Problems: []Problem{}}}
	if err := check(v); err != nil {
		return Report{}, fmt.Errorf("verify the journal: %w", err)
	}
	v.report.OK = len(v.report.Problems) == 0
	return v.report, nil
}

type verifier struct {
	tx     *sql.Tx
	walks  map[int64]*walk // only of tasks that overlap, so memory stays level
	hasher hasher
	report Report

	wanted  []byte // a seal that must be found
	trimmed event  // where the chain of rows outside any task starts
	keep    int64  // as recorded so far
}

// walk is the progress along one chain.
type walk struct {
	want *chain // nil if the task is not listed
	rows int64
	head []byte
}

func (v *verifier) problem(task, row int64, format string, args ...any) {
	if len(v.report.Problems) < maxProblems {
		v.report.Problems = append(v.report.Problems, Problem{taskID(task), row, fmt.Sprintf(format, args...)})
	}
}

func (v *verifier) rows(ctx context.Context, where string, args ...any) error {
	return each(ctx, v.tx, `SELECT id, task, time, type, fields, hash FROM journal WHERE `+where+` ORDER BY id`, args, func(rows *sql.Rows) error {
		var r record
		var hash []byte
		if err := rows.Scan(&r.id, &r.task, &r.time, &r.rowType, &r.fields, &hash); err != nil {
			return err
		}
		v.report.Rows++
		if v.walks[r.task] == nil {
			want, err := loadChain(ctx, v.tx, r.task)
			if errors.Is(err, sql.ErrNoRows) {
				v.problem(r.task, r.id, "this row's task is not in the list of tasks")
				want = nil
			} else if err != nil {
				return err
			}
			v.walks[r.task] = &walk{want: want}
			if r.task == notes {
				v.walks[notes].rows, v.walks[notes].head = v.trimmed.rows, v.trimmed.head
			}
		}
		v.row(v.walks[r.task], r, hash)
		return nil
	})
}

func (v *verifier) row(w *walk, r record, hash []byte) {
	if w.want == nil {
		return
	}
	if w.want.pruned > erasing || r.task == notes && r.id <= v.trimmed.lastRow {
		v.problem(r.task, r.id, "this row was inserted: it lies among those that were pruned")
		return
	}
	if r.id < w.want.firstRow || r.id > w.want.lastRow {
		v.problem(r.task, r.id, "this row was inserted: it lies outside its task")
		return
	}
	if !bytes.Equal(v.hasher.row(w.head, r), hash) {
		v.problem(r.task, r.id, "this row was edited, inserted or moved, or the one before it was removed")
	}
	// Going on from the stored hash keeps one change from blaming all later rows.
	w.head = hash
	w.rows++
	if r.id != w.want.lastRow {
		return
	}
	delete(v.walks, r.task)
	if w.rows != w.want.rows {
		v.problem(r.task, 0, "it has %d rows, but %d were written", w.rows, w.want.rows)
	} else if !bytes.Equal(hash, w.want.head) {
		v.problem(r.task, r.id, "this is not the last row that was written")
	}
}

// tasks finds what a walk along the rows cannot: those that are not there.
func (v *verifier) tasks(ctx context.Context) error {
	next := int64(notes)
	missingUpTo := func(number int64) {
		for ; next < number && len(v.report.Problems) < maxProblems; next++ {
			v.problem(next, 0, "it was removed from the list of tasks")
		}
	}
	err := each(ctx, v.tx, `SELECT `+chainColumns+`,
		EXISTS (SELECT 1 FROM journal WHERE journal.id = last_row AND task = tasks.id),
		EXISTS (SELECT 1 FROM seals WHERE task = tasks.id), `+lastKind+` FROM tasks ORDER BY id`, nil, func(rows *sql.Rows) error {
		var c chain
		var hasLast, sealed bool
		var kind string
		if err := rows.Scan(c.targets(&hasLast, &sealed, &kind)...); err != nil {
			return err
		}
		missingUpTo(c.number)
		next = c.number + 1
		if c.number != notes {
			v.report.Tasks++
		}
		if c.number != notes || c.pruned != whole {
			v.marks(&c, kind)
		}
		if c.pruned != whole {
			v.report.Pruned++
		} else if !hasLast && (c.number != notes || c.rows != v.trimmed.rows) {
			v.problem(c.number, c.lastRow, cutShort)
		}
		if c.ended != 0 && !sealed {
			v.problem(c.number, 0, "its seal was removed")
		}
		return nil
	})
	if err != nil {
		return err
	}
	var issued int64
	err = v.tx.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'tasks'`).Scan(&issued)
	missingUpTo(issued + 1)
	return err
}

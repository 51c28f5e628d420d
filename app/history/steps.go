package history

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/timeline"
)

const (
	rowPage = 300
	// maxNew is how many new rows are followed. After more, the timeline starts again from its end.
	maxNew = 5000
	// maxSteps are kept of a running task, beyond the pages that were asked for.
	maxSteps = 10_000
)

// Steps is a task's timeline, which keeps up with the journal. One goroutine at a time may read it.
type Steps struct {
	Home  home.Home
	DB    *sql.DB
	Task  string
	Match journal.Match

	builder timeline.Builder
	list    StepList
	files   fileCount
	// All that lies between these rows has been read.
	firstRow, lastRow int64
}

// StepList is the latest part of a timeline, in order.
type StepList struct {
	Task  journal.Summary
	Steps []timeline.Step
	// Pages have been read, and there may be Earlier ones.
	Pages   int
	Earlier bool
	// Files counts those that wait for review.
	Files int
}

// Read returns the timeline as it is now, with at least that many pages if there are.
func (s *Steps) Read(ctx context.Context, pages int) (list StepList, err error) {
	// The task is read first, so that one that has ended has all of its rows.
	if s.list.Task, err = journal.FindTask(ctx, s.DB, s.Task); err != nil {
		return list, err
	}
	if s.list.Task.Pruned {
		return StepList{Task: s.list.Task}, nil
	}
	if err := s.catchUp(ctx); err != nil {
		return list, err
	}
	// A page may hold only the outcomes of earlier steps.
	for ; (s.list.Pages < pages || len(s.list.Steps) == 0) && s.list.Earlier; s.list.Pages++ {
		rows, earlier, err := journal.Latest(ctx, s.DB, journal.Span{Task: s.Task, Before: s.firstRow}, s.Match, rowPage)
		if err != nil {
			return list, err
		}
		if s.list.Earlier = earlier; len(rows) > 0 {
			s.firstRow = rows[0].ID
		}
		s.add(rows)
		if err := s.settle(ctx, 0); err != nil {
			return list, err
		}
	}
	if excess := len(s.list.Steps) - maxSteps - s.list.Pages*rowPage; excess > 0 {
		s.list.Steps = slices.Delete(s.list.Steps, 0, excess)
		s.firstRow, s.list.Earlier = s.list.Steps[0].Row, true
	}
	s.list.Files = s.files.recount(s.Home, s.list.Task.ID)
	list = s.list
	list.Steps = slices.Clone(list.Steps)
	timeline.Tidy(list.Steps, !list.Task.Ended.IsZero())
	return list, nil
}

func (s *Steps) catchUp(ctx context.Context) error {
	_, newest, err := journal.Newest(ctx, s.DB)
	if err != nil || newest == s.lastRow {
		return err
	}
	limit, first := maxNew, s.lastRow == 0
	if first {
		limit = rowPage
	}
	rows, gap, err := journal.Latest(ctx, s.DB, journal.Span{Task: s.Task, After: s.lastRow, Before: newest + 1}, s.Match, limit)
	if err != nil {
		return err
	}
	if gap {
		s.builder, s.list.Steps, s.list.Earlier, s.firstRow = timeline.Builder{}, nil, true, rows[0].ID
	}
	s.list.Pages = max(s.list.Pages, 1)
	s.add(rows)
	// A search leaves out the rows of most outcomes.
	filtered := s.Match != journal.Match{}
	if filtered {
		if err := s.settle(ctx, s.lastRow); err != nil {
			return err
		}
	}
	s.lastRow = newest
	return nil
}

func (s *Steps) add(rows []journal.Row) {
	for _, row := range rows {
		step, ok := s.builder.Add(row)
		if !ok {
			continue
		}
		at, found := slices.BinarySearchFunc(s.list.Steps, step.Row, func(step timeline.Step, row int64) int { return cmp.Compare(step.Row, row) })
		if found {
			s.list.Steps[at] = step
		} else if step.Closing == 0 {
			s.list.Steps = slices.Insert(s.list.Steps, at, step)
		}
	}
}

// settle looks, after a row, for the outcomes of the steps that have none.
func (s *Steps) settle(ctx context.Context, after int64) error {
	for _, step := range s.list.Steps {
		if pair := step.Awaits; pair.Type != "" {
			row, err := journal.First(ctx, s.DB, journal.Span{Task: s.Task, After: max(after, step.Row)}, pair.Type, pair.Field, pair.Value)
			if err != nil {
				return err
			} else if row != nil {
				s.add([]journal.Row{*row})
			}
		}
	}
	return nil
}

// Rows returns the one or two rows of a task's step.
func Rows(ctx context.Context, db *sql.DB, task string, step timeline.Step) (rows []journal.Row, err error) {
	for _, id := range []int64{step.Row, step.Closing} {
		row, _, err := journal.Latest(ctx, db, journal.Span{Task: task, After: id - 1, Before: id + 1}, journal.Match{}, 1)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row...)
	}
	return rows, nil
}

package stats

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gatehouse/app/journal"
)

// By is what tasks are grouped by. The zero value is by day and policy.
type By string

// The other groupings.
const (
	ByDay    By = "day"
	ByPolicy By = "policy"
	ByTask   By = "task"
)

// ParseBy reads a grouping's name.
func ParseBy(text string) (By, error) {
	by := By(strings.ToLower(text))
	if !slices.Contains([]By{"", ByDay, ByPolicy, ByTask}, by) {
		return "", fmt.Errorf("tasks cannot be grouped by %.40q; use day, policy or task", text)
	}
	return by, nil
}

// Query chooses tasks, and how they are grouped. Its zero value chooses all.
type Query struct {
	By     By
	Since  time.Time
	Policy string
}

func (q Query) wants(policy string, started time.Time) bool {
	return (q.Policy == "" || q.Policy == policy) && !started.Before(q.Since)
}

// Read gives each group's figures to emit, and then the total. With no tasks it emits nothing.
func Read(ctx context.Context, db *sql.DB, q Query, emit func(Figures) error) error {
	type key struct{ day, policy string }
	total, groups := newTally(Figures{Total: true}), map[key]*tally{}
	err := eachTask(ctx, db, q, func(t *task) error {
		total.merge(t.tally)
		k := key{t.head.Day, t.head.Policy}
		switch q.By {
		case ByTask:
			return emit(t.figures())
		case ByDay:
			k.policy = ""
		case ByPolicy:
			k.day = ""
		}
		if groups[k] == nil {
			groups[k] = newTally(Figures{Day: k.day, Policy: k.policy})
		}
		groups[k].merge(t.tally)
		return nil
	})
	if err != nil || total.head.Tasks == 0 {
		return err
	}
	for _, k := range slices.SortedFunc(maps.Keys(groups), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.policy, b.policy))
	}) {
		if err := emit(groups[k].figures()); err != nil {
			return err
		}
	}
	return emit(total.figures())
}

// end gives no duration to an abandoned task, whose last row was written at the next start.
func (t *task) end(outcome string, at time.Time) {
	if outcome != journal.OutcomeAbandoned {
		t.tasks.add(at.Sub(t.started).Milliseconds())
	}
}

func taskID(number int64) string { return "t" + strconv.FormatInt(number, 10) }

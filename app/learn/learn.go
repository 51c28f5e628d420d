// Package learn writes the smallest policy under which what some tasks were
// allowed to do passes again.
package learn

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/policies"
)

// Learned is a policy file, and a row of `policy learn --json`.
type Learned struct {
	Tasks     []string `json:"tasks"`
	Workspace string   `json:"workspace"`
	Policy    string   `json:"policy"`
}

// FromTasks learns one policy from tasks of one workspace. What the journal
// cannot know, such as folders and prices, comes from that workspace's policy.
func FromTasks(ctx context.Context, db *sql.DB, h home.Home, ids []string) (Learned, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	workspace, err := workspaceOf(ctx, db, ids)
	if err != nil {
		return Learned{}, err
	}
	old, err := config.LoadRules(h, workspace)
	if err != nil {
		return Learned{}, fmt.Errorf("the tasks' own policy is needed for its folders, prices and limits, so mend it first: %w", err)
	}
	l := newLesson(old)
	for _, id := range ids {
		for row, err := range journal.Rows(ctx, db, journal.Filter{Task: id}) {
			if err == nil {
				err = l.read(row)
			}
			if err != nil {
				return Learned{}, fmt.Errorf("read the task %s: %w", id, err)
			}
		}
	}
	text, err := l.policy(ids)
	return Learned{ids, workspace, text}, err
}

func workspaceOf(ctx context.Context, db *sql.DB, ids []string) (workspace string, err error) {
	for i, id := range ids {
		task, err := journal.FindTask(ctx, db, id)
		if err != nil {
			return "", err
		}
		if i > 0 && task.Workspace != workspace {
			return "", fmt.Errorf("%s ran under the policy %q and %s under %q; learn from one workspace at a time", ids[0], workspace, id, task.Workspace)
		}
		workspace = task.Workspace
	}
	return workspace, nil
}

// policy tries each draft with the real rules, so that nothing here has to know how patterns match.
func (l *lesson) policy(tasks []string) (string, error) {
	l.settle()
	for _, mend := range []func(*policies.Rules, *operation){l.denyIfLetIn, l.spellOutIfWrong, l.denyIfAllowed, l.noteIfWrong} {
		draft, err := l.parse(l.render(nil))
		if err != nil {
			return "", err
		}
		for _, op := range l.sorted {
			mend(draft, op)
		}
	}
	draft, err := l.parse(l.render(nil))
	if err != nil {
		return "", err
	}
	text := l.header(tasks) + l.render(draft)
	final, err := l.parse(text)
	if err != nil {
		return "", err
	}
	return text, errors.Join(final.Test()...)
}

func (l *lesson) parse(text string) (*policies.Rules, error) {
	policy, err := policies.ParsePolicy("the learned policy", []byte(text))
	if err != nil {
		return nil, fmt.Errorf("no policy can be learned from this; try a shorter task: %w", err)
	}
	return policies.NewRules(policy, l.old.Services), nil
}

func (l *lesson) denyIfLetIn(draft *policies.Rules, op *operation) {
	op.denied = op.want == policies.Deny && op.spellable && op.verdict(draft) != policies.Deny
}

// spellOutIfWrong gives up a group's wildcards where they, or the denies that they need, catch too much.
func (l *lesson) spellOutIfWrong(draft *policies.Rules, op *operation) {
	if op.verdict(draft) == op.want || l.exact[op.group] {
		return
	}
	l.exact[op.group] = true
	for _, other := range l.sorted {
		other.denied = other.denied && other.group != op.group
	}
}

// denyIfAllowed is the last resort, and holds even if it stops something that the task was allowed.
func (l *lesson) denyIfAllowed(draft *policies.Rules, op *operation) {
	if op.want == policies.Deny && !op.foreseen && op.verdict(draft) == policies.Allow {
		op.denied = true
	}
}

func (l *lesson) noteIfWrong(draft *policies.Rules, op *operation) {
	if got := op.verdict(draft); got != op.want && !op.foreseen {
		l.note(fmt.Sprintf("%s gets %q, not %q: no rule can tell it from another request.", op, got, op.want))
	}
}

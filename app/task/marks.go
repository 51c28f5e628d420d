package task

import (
	"context"
	"fmt"

	"gatehouse/app/marks"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// marks returns what the connection's caller has read. A command starts with
// nothing, and its marks end with it.
func (c *Connection) marks() (*marks.Set, error) {
	if c.options.OneOff {
		return &c.ownMarks, nil
	}
	return c.manager.Marks.Workspace(c.options.Policy)
}

// ClearMarksConfirmed clears a workspace's marks if the approver, where there
// is one, agrees. It reports whether there were any.
func (m *Manager) ClearMarksConfirmed(ctx context.Context, workspace string) (bool, error) {
	stored, err := m.Marks.Stored(ctx, workspace)
	if err != nil || len(stored) == 0 || workspace == "" {
		return false, err
	}
	if m.Questions != nil {
		answer, err := m.Ask(ctx, guard.Question{
			Kind: guard.KindFlow, Workspace: workspace,
			Summary: fmt.Sprintf("Forget which private data the agents under %q have read", workspace),
			Reason:  "`gatehouse marks clear` was run on this computer; allow it only if you start a new conversation",
		})
		if err != nil {
			return true, err
		}
		if answer.Choice != guard.Allow {
			return true, fault.New(fault.Rejected, "the person did not confirm it, so the marks stay")
		}
	}
	return true, m.ClearMarks(workspace)
}

// ClearMarks clears a workspace's marks, and records that.
func (m *Manager) ClearMarks(workspace string) error {
	set, err := m.Marks.Workspace(workspace)
	if err == nil {
		err = set.Clear()
	}
	if err == nil {
		m.Journal.Note("marks_cleared", map[string]string{"workspace": workspace})
	}
	return err
}

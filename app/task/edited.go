package task

import (
	"context"
	"slices"

	"gatehouse/app/tools"
)

// followEdits holds the task's waiting questions to each edit, until the task ends.
func (t *task) followEdits() {
	for {
		edited := t.connection.manager.Config.Edited()
		t.env.Guard.Reconsider()
		select {
		case <-edited:
		case <-t.ctx.Done():
			return
		}
	}
}

// AwaitTools returns once the policy shows other tools than those named, or ctx ends.
func (c *Connection) AwaitTools(ctx context.Context, known []string) {
	for ctx.Err() == nil {
		edited := c.manager.Config.Edited()
		if !slices.EqualFunc(c.Tools(), known, func(info tools.Info, name string) bool { return info.Name == name }) {
			return
		}
		select {
		case <-edited:
		case <-ctx.Done():
		}
	}
}

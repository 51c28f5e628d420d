package core

import (
	"context"

	"gatehouse/app/marks"
)

// Marks returns the private sources that agents have read, oldest first.
func (c *Core) Marks(ctx context.Context) ([]marks.Mark, error) { return c.marks.Stored(ctx, "") }

// ClearMarks forgets what a workspace's agents have read. It is for the person's own click, and asks nothing.
func (c *Core) ClearMarks(workspace string) error { return c.tasks.ClearMarks(workspace) }

package task

import (
	"context"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Within runs do as a call of the connection's task, for a caller that acts in
// the core itself. Its context ends with the task, and at limits.time.
func (c *Connection) Within(ctx context.Context, client string, do func(context.Context, *guard.Guard) error) error {
	workspace, err := c.workspace()
	if err != nil {
		return fault.From(err, fault.Invalid)
	}
	defer c.busy(workspace)()
	t, err := c.enter(ctx, workspace, client)
	if err != nil {
		return err
	}
	defer t.running.Done()
	if err := t.within(ctx, func(ctx context.Context) error { return do(ctx, t.env.Guard) }); err != nil {
		known := fault.From(err, fault.Invalid)
		return known.Reworded("%s", t.mask(known.Message))
	}
	return nil
}

// OnQuestion has tell called whenever one of the connection's calls puts a question.
func (c *Connection) OnQuestion(tell func(summary string)) { c.onQuestion.Store(&tell) }

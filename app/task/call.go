package task

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

// Call is a request to run a tool.
type Call struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Client is the caller's name for itself, which nothing vouches for.
	Client string `json:"client,omitempty"`
}

// checkedCall is a call with its tool and arguments, or with why it cannot run.
type checkedCall struct {
	name    string
	tool    *tools.Tool
	args    json.RawMessage
	refusal error
}

// Call runs a tool. A call that outlasts ask.pending_after goes on, and returns
// an ID to wait for. If ctx ends first, the call is cancelled.
func (c *Connection) Call(ctx context.Context, request Call) tools.Result {
	workspace, err := c.workspace()
	if err != nil {
		return tools.Failure(fault.New(fault.Denied, "nothing is allowed until the person fixes the policy: %v", err))
	}
	defer c.busy(workspace)()

	checked := checkedCall{name: request.Tool}
	if checked.tool, checked.refusal = tools.Find(workspace.Rules().Policy, request.Tool); checked.refusal == nil {
		checked.args, checked.refusal = checked.tool.Check(request.Arguments)
	}
	switch {
	case checked.refusal == nil && request.Tool == tools.Wait:
		return c.wait(ctx, checked.args)
	case checked.refusal == nil && request.Tool == tools.TaskEnd:
		return c.endTask()
	}

	run := func(ctx context.Context) tools.Result {
		t, err := c.enter(ctx, workspace, request.Client)
		if err != nil {
			return tools.Failure(err)
		}
		return t.run(ctx, checked)
	}
	if c.options.ForModel {
		return c.cut(run(ctx))
	}
	if c.options.OneOff || checked.refusal != nil && !c.isHeld() {
		return run(ctx)
	}
	return c.runPaced(ctx, workspace, request.Tool+" "+string(checked.args), run)
}

// busy keeps the connection from counting as idle until done is called.
func (c *Connection) busy(workspace *config.Workspace) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.busyLocked(workspace)
}

func (c *Connection) busyLocked(workspace *config.Workspace) (done func()) {
	c.calls.active++
	c.cancelIdle()
	return func() {
		c.mu.Lock()
		if c.calls.active--; c.calls.active == 0 {
			c.restartIdle(workspace.Rules().Policy.Limits.Idle)
		}
		c.mu.Unlock()
		c.manager.Changed()
	}
}

// runPaced starts a call, or joins the like one that is pending, and waits for it.
func (c *Connection) runPaced(ctx context.Context, workspace *config.Workspace, key string, run func(context.Context) tools.Result) tools.Result {
	c.mu.Lock()
	k := c.calls.like(key)
	if k == nil {
		var err error
		if k, err = c.calls.add(key); err != nil {
			c.mu.Unlock()
			return tools.Failure(err)
		}
		done := c.busyLocked(workspace)
		go func() {
			defer done()
			c.finish(k, c.cut(run(k.ctx)))
		}()
	}
	k.waiters++
	c.mu.Unlock()
	return c.await(ctx, k)
}

// finish gives a call its result. One that was cancelled after it had sent a
// write is kept, so that a retry learns of the write and does not repeat it.
func (c *Connection) finish(k *call, result tools.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cancelled := k.ctx.Err() != nil
	if cancelled && k.wrote.Load() && result.Error != nil {
		result.Error = fault.New(fault.Stopped, "this call was cancelled after it had begun to send a write, which may have arrived. "+
			"Check before you make it again, since that will run it anew")
	} else if cancelled && !k.wrote.Load() {
		c.calls.remove(k)
	}
	k.result = result
	k.cancel()
	close(k.done)
}

// await returns a call's result, or its ID if that takes too long. The caller
// has counted itself among the call's waiters.
func (c *Connection) await(ctx context.Context, k *call) tools.Result {
	patience := time.NewTimer(c.manager.Config.Settings().PendingAfter)
	defer patience.Stop()
	select {
	case <-k.done:
	case <-patience.C:
	case <-ctx.Done():
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	k.waiters--
	switch {
	case ctx.Err() != nil:
		if k.waiters == 0 {
			k.cancel()
			if k.pending = k.wrote.Load(); !k.pending && k.finished() {
				c.calls.remove(k)
			}
		}
		return tools.Failure(fault.Interrupted(ctx))
	case k.finished():
		c.calls.remove(k)
		return k.result
	}
	k.pending = true
	return tools.Success(map[string]string{"pending": k.id})
}

func (c *Connection) wait(ctx context.Context, raw json.RawMessage) tools.Result {
	var args struct {
		ID string `json:"id"`
	}
	if err := json.Unmarshal(raw, &args); err != nil {
		return tools.Failure(err)
	}
	c.mu.Lock()
	rest, k := c.calls.takeRest(args.ID), c.calls.byID(args.ID)
	if k != nil {
		k.waiters++
	}
	c.mu.Unlock()
	switch {
	case rest != nil:
		return c.cut(tools.Result{Value: rest})
	case k != nil:
		return c.await(ctx, k)
	}
	return tools.Failure(fault.New(fault.NotFound, "nothing is waiting under the ID %.40q: its result was collected already, or has expired", args.ID))
}

// cut shortens a result that is too large for a model, and keeps the rest for wait.
func (c *Connection) cut(result tools.Result) tools.Result {
	head, rest := tools.Cut(result.Value)
	if result.Value = head; rest == nil {
		return result
	}
	c.mu.Lock()
	id := c.calls.keepRest(rest)
	c.mu.Unlock()
	result.Value = fmt.Appendf(head[:len(head)-1], `,"more":%q,"note":"This result was cut, and %d bytes remain. `+
		`For the next part, call wait with the id %s; or use run_script to return only what you need."}`, id, len(rest), id)
	return result
}

func (c *Connection) endTask() tools.Result {
	t := c.current()
	if t == nil {
		return tools.Success(summary{Destroyed: []string{}, Kept: []string{}})
	}
	c.end(t, endAsked)
	<-t.over
	return tools.Success(struct {
		Task string `json:"task"`
		summary
	}{t.id, t.summary})
}

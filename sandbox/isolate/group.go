package isolate

import (
	"context"
	"encoding/json"
	"sync"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

const (
	maxRuns         = 4
	maxCode         = 1 << 20
	maxInput        = wire.MaxResult
	maxRequestBytes = 1 << 30 // keeps a frame's size within its header
)

// Group is one task's workers. No other task ever uses them.
type Group struct {
	pool   *Pool
	ctx    context.Context
	cancel context.CancelCauseFunc
	slots  chan struct{}
	runs   sync.WaitGroup

	mu   sync.Mutex
	idle []*process
}

// NewGroup returns a group with no workers yet.
func (p *Pool) NewGroup() *Group {
	g := &Group{pool: p, slots: make(chan struct{}, maxRuns)}
	g.ctx, g.cancel = context.WithCancelCause(p.ctx)
	return g
}

// Close kills the group's workers, and waits for them and for their runs.
func (g *Group) Close() {
	g.mu.Lock()
	g.cancel(fault.New(fault.Stopped, "the task has ended"))
	g.mu.Unlock()
	g.runs.Wait()
	for w := g.popIdle(); w != nil; w = g.popIdle() {
		w.end()
	}
}

// Run runs a script in a fresh runtime. Four run at once, and the rest queue.
// It returns only after its calls to host have. An error is a *fault.Error.
func (g *Group) Run(ctx context.Context, script Script, limits Limits, host Host) (Result, error) {
	return g.do(ctx, wire.KindRun, script, limits, host)
}

// Check reports a script's syntax error without running any of it.
func (g *Group) Check(ctx context.Context, script Script, limits Limits) error {
	_, err := g.do(ctx, wire.KindCheck, script, limits, nil)
	return err
}

func (g *Group) do(ctx context.Context, kind wire.Kind, script Script, limits Limits, host Host) (Result, error) {
	if err := validate(script, limits); err != nil {
		return Result{}, err
	}
	limits.RequestBytes = min(max(limits.RequestBytes, 0), maxRequestBytes)
	if err := g.enter(ctx); err != nil {
		return Result{}, err
	}
	defer g.leave()

	w, err := g.worker(ctx, limits.Memory)
	if err != nil {
		return Result{}, err
	}
	keepForCall := context.AfterFunc(ctx, func() { w.kill(fault.Interrupted(ctx)) })
	keepForTask := context.AfterFunc(g.ctx, func() { w.kill(fault.Interrupted(g.ctx)) })
	result, err := newRun(w, limits, host).do(ctx, kind, script)
	callGoesOn, taskGoesOn := keepForCall(), keepForTask()
	if !callGoesOn || !taskGoesOn || !w.alive() {
		w.end()
	} else {
		g.mu.Lock()
		g.idle = append(g.idle, w)
		g.mu.Unlock()
	}
	if err != nil && ctx.Err() != nil {
		// The script may have seen its request cancelled before the kill arrived.
		return result, fault.Interrupted(ctx)
	}
	return result, err
}

func validate(script Script, limits Limits) error {
	switch {
	case limits.Time <= 0:
		return wire.OutOfTime(0)
	case limits.Memory <= 0:
		return wire.OutOfMemory(0)
	case len(script.Code) > maxCode:
		return fault.New(fault.Limit, "the script is longer than %s; pass data as its input", wire.Size(maxCode))
	case len(script.Input) > maxInput:
		return fault.New(fault.Limit, "the input is larger than %s; pass less at a time", wire.Size(maxInput))
	case len(script.Input) > 0 && !json.Valid(script.Input):
		return fault.New(fault.Invalid, "the input is not valid JSON")
	}
	return nil
}

// enter waits for a turn to run.
func (g *Group) enter(ctx context.Context) error {
	if ctx.Err() != nil {
		return fault.Interrupted(ctx)
	}
	select {
	case g.slots <- struct{}{}:
	case <-ctx.Done():
		return fault.Interrupted(ctx)
	case <-g.ctx.Done():
		return fault.Interrupted(g.ctx)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		<-g.slots
		return fault.Interrupted(g.ctx)
	}
	g.runs.Add(1)
	return nil
}

func (g *Group) leave() {
	<-g.slots
	g.runs.Done()
}

// worker finds a worker with this memory cap. A cap is set once, so a changed one takes a new worker.
func (g *Group) worker(ctx context.Context, memory int64) (*process, error) {
	for w := g.popIdle(); w != nil; w = g.popIdle() {
		if w.alive() && w.memory == memory {
			return w, nil
		}
		w.end()
	}
	w, err := g.pool.take(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.adopt(memory); err != nil {
		w.end()
		return nil, cannotStart(err)
	}
	return w, nil
}

func (g *Group) popIdle() (w *process) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if last := len(g.idle) - 1; last >= 0 {
		w, g.idle = g.idle[last], g.idle[:last]
	}
	return w
}

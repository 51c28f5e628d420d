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
	maxJobs         = 2
	maxCode         = 1 << 20
	maxInput        = wire.MaxResult
	maxRequestBytes = 1 << 30 // keeps a frame's size within its header
)

// Group is one task's workers. No other task ever uses them.
type Group struct {
	pool   *Pool
	ctx    context.Context
	cancel context.CancelCauseFunc
	runs   sync.WaitGroup
	// Jobs have slots of their own, since a script keeps its slot while it waits for one.
	runSlots, jobSlots chan struct{}

	mu   sync.Mutex
	idle []*process
}

// NewGroup returns a group with no workers yet.
func (p *Pool) NewGroup() *Group {
	g := &Group{pool: p, runSlots: make(chan struct{}, maxRuns), jobSlots: make(chan struct{}, maxJobs)}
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
	var result Result
	err := g.occupy(ctx, g.runSlots, limits.Memory, func(w *process) (err error) {
		result, err = newRun(w, limits, host).do(ctx, kind, script)
		return err
	})
	return result, err
}

// occupy waits for one of the slots, and lends use a worker that dies if the call or the task ends.
func (g *Group) occupy(ctx context.Context, slots chan struct{}, memory int64, use func(*process) error) error {
	if err := g.enter(ctx, slots); err != nil {
		return err
	}
	defer g.leave(slots)

	w, err := g.worker(ctx, memory)
	if err != nil {
		return err
	}
	keepForCall := context.AfterFunc(ctx, func() { w.kill(fault.Interrupted(ctx)) })
	keepForTask := context.AfterFunc(g.ctx, func() { w.kill(fault.Interrupted(g.ctx)) })
	err = use(w)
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
		return fault.Interrupted(ctx)
	}
	return err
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
func (g *Group) enter(ctx context.Context, slots chan struct{}) error {
	if ctx.Err() != nil {
		return fault.Interrupted(ctx)
	}
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return fault.Interrupted(ctx)
	case <-g.ctx.Done():
		return fault.Interrupted(g.ctx)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		<-slots
		return fault.Interrupted(g.ctx)
	}
	g.runs.Add(1)
	return nil
}

func (g *Group) leave(slots chan struct{}) {
	<-slots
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

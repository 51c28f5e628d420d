package isolate

import (
	"context"
	"slices"
	"sync"

	"gatehouse/sandbox/fault"
)

// Pool starts workers, and keeps one ready ahead of need.
type Pool struct {
	executable string
	ctx        context.Context // ends every worker
	cancel     context.CancelCauseFunc
	processes  sync.WaitGroup

	mu    sync.Mutex
	spare *process
}

// NewPool returns a pool whose workers are executable, which must call RunWorker
// when its first argument is WorkerArg. The first one starts in the background.
func NewPool(executable string) *Pool {
	p := &Pool{executable: executable}
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	p.spare = p.start()
	return p
}

// Close kills every worker and waits for them to end.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel(fault.New(fault.Stopped, "Gatehouse is shutting down"))
	p.mu.Unlock()
	p.spare.end()
	p.processes.Wait()
}

// KeepSpare ends the spare worker to save its memory, or starts one again. Without
// one a script only waits a little longer, and leaves a spare behind.
func (p *Pool) KeepSpare(keep bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if keep && (p.spare.alive() || p.ctx.Err() != nil) {
		return
	}
	p.spare.end()
	if keep {
		p.spare = p.start()
	}
}

// Confinement names the measures that hold a worker on this machine, or says why none can start.
func (p *Pool) Confinement(ctx context.Context) ([]string, error) {
	w, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	w.end()
	return slices.Clone(w.confinement), nil
}

func (p *Pool) start() *process {
	w := newProcess(p.ctx)
	p.processes.Go(func() { w.live(p.executable) })
	return w
}

// NoSeccompError is the failure of a worker to start because the kernel cannot confine it.
type NoSeccompError struct{ failure *fault.Error }

func (e NoSeccompError) Error() string { return e.failure.Error() }
func (e NoSeccompError) Unwrap() error { return e.failure }

// take hands over a worker that has never run a script.
func (p *Pool) take(ctx context.Context) (*process, error) {
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, fault.Interrupted(p.ctx)
	}
	w := p.spare
	if !w.alive() {
		w.end()
		w = p.start()
	}
	p.spare = p.start()
	p.mu.Unlock()

	select {
	case <-w.ready:
		return w, nil
	case <-w.exited:
		if w.end(); w.noSeccomp {
			return nil, NoSeccompError{fault.Interrupted(w.ctx)}
		}
		return nil, fault.Interrupted(w.ctx)
	case <-ctx.Done():
		w.end()
		return nil, fault.Interrupted(ctx)
	}
}

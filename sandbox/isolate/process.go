package isolate

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/confine"
	"gatehouse/sandbox/isolate/wire"
	"gatehouse/sandbox/isolate/worker"
)

const (
	startTimeout = 30 * time.Second
	maxHello     = 4 << 10
)

// process is the core's handle on one worker.
type process struct {
	ctx     context.Context // ends when the worker is killed, with the reason as its cause
	kill    context.CancelCauseFunc
	ready   chan struct{}
	adopted chan struct{}
	exited  chan struct{}
	budget  atomic.Pointer[time.Duration] // the latest run's time limit; a new pointer for each run

	// Set before ready is closed.
	in           *os.File
	outPipe      *os.File
	out          *bufio.Reader
	child        *confine.Child
	confinement  []string
	addressSpace int64
	noSeccomp    bool

	memory int64 // set by adopt

	// Set before exited is closed.
	status int
	stderr firstBytes
}

func newProcess(ctx context.Context) *process {
	w := &process{ready: make(chan struct{}), adopted: make(chan struct{}), exited: make(chan struct{})}
	w.ctx, w.kill = context.WithCancelCause(ctx)
	return w
}

// errExited is the cause for a worker that ended by itself.
var errExited = fault.New(fault.ScriptError, "the script's process ended unexpectedly; try again")

func cannotStart(err error) *fault.Error {
	return fault.New(fault.ScriptError, "could not start a process for the script: %v", err)
}

func (w *process) alive() bool { return w.ctx.Err() == nil }

// end kills the worker and waits for it. Only now is its output closed, so a run can read a dead worker's last lines.
func (w *process) end() {
	w.kill(errExited)
	<-w.exited
	_ = w.outPipe.Close() // nil if it never started
}

// live starts the worker, and returns when it has ended.
func (w *process) live(executable string) {
	defer close(w.exited)
	// Linux kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := exec.CommandContext(w.ctx, executable, WorkerArg)
	// Nothing is inherited. A script that ran on during a collection could outrun it
	// on a busy machine, and die at the memory cap of garbage alone.
	cmd.Env = []string{"GODEBUG=gcstoptheworld=1"}
	cmd.Stderr = &w.stderr
	if err := w.start(cmd); err != nil {
		w.kill(cannotStart(err))
		return
	}
	defer w.child.Close()
	defer w.in.Close()

	watched := make(chan struct{})
	go func() {
		defer close(watched)
		w.watchCPU()
	}()
	if err := w.greet(); err != nil {
		w.kill(cannotStart(fmt.Errorf("%s: %w", executable, err)))
	} else {
		close(w.ready)
	}
	_ = cmd.Wait() // the status says it all
	w.status = cmd.ProcessState.ExitCode()
	w.kill(errExited)
	<-watched
}

func (w *process) start(cmd *exec.Cmd) error {
	childIn, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childIn.Close()
	out, childOut, err := os.Pipe()
	if err != nil {
		return errors.Join(err, in.Close())
	}
	defer childOut.Close()
	cmd.Stdin, cmd.Stdout = childIn, childOut
	if w.child, err = confine.Start(cmd); err != nil {
		return errors.Join(err, in.Close(), out.Close())
	}
	w.in, w.outPipe, w.out = in, out, bufio.NewReaderSize(out, 16<<10)
	return nil
}

func (w *process) greet() error {
	late := time.AfterFunc(startTimeout, func() { w.kill(cannotStart(errors.New("it did not answer in time"))) })
	defer late.Stop()
	var hello wire.Hello
	frame, err := wire.Read(w.out, maxHello)
	switch {
	case err != nil || frame.Kind != wire.KindHello || frame.Decode(&hello) != nil:
		return errors.New("it did not answer as a worker; reinstall Gatehouse")
	case hello.Version != wire.Version:
		return fmt.Errorf("it speaks version %d and this core version %d; restart Gatehouse", hello.Version, wire.Version)
	case hello.Problem != "":
		w.noSeccomp = hello.NoSeccomp
		return errors.New(hello.Problem)
	}
	w.confinement, w.addressSpace = strings.Split(hello.Confinement, "\n"), hello.AddressSpace
	return nil
}

// adopt readies a spare for a task. The cap is set from outside, so that the worker needs no way to change it.
func (w *process) adopt(memory int64) error {
	w.memory = memory
	close(w.adopted)
	return w.child.CapMemory(w.addressSpace, memory)
}

// watchCPU is the backstop for a worker that does not keep to its running time.
// It goes on between runs, and costs a run no system call.
func (w *process) watchCPU() {
	select {
	case <-w.adopted:
	case <-w.ctx.Done():
		return
	}
	ticker := time.NewTicker(confine.CPUInterval)
	defer ticker.Stop()
	var budget *time.Duration
	var start time.Duration
	for {
		select {
		case <-ticker.C:
		case <-w.ctx.Done():
			return
		}
		used, err := w.child.CPUTime()
		if err != nil {
			continue // it is exiting
		}
		if latest := w.budget.Load(); latest != budget {
			budget, start = latest, used
		} else if budget != nil && (used-start-time.Second)/worker.Threads > *budget {
			w.kill(wire.OutOfTime(*budget))
		}
	}
}

// death explains a broken pipe.
func (w *process) death(limits Limits) *fault.Error {
	// A worker that closed its pipe but lives on must not hold up the run.
	lingering := time.AfterFunc(2*time.Second, func() { w.kill(errExited) })
	defer lingering.Stop()
	<-w.exited
	cause := fault.Interrupted(w.ctx)
	switch {
	case cause != errExited:
		return cause
	case w.status == wire.ExitTime:
		return wire.OutOfTime(limits.Time)
	case w.stderr.mention("stack overflow"):
		return wire.TooDeep()
	case w.status == wire.ExitMemory, w.stderr.mention("out of memory", "cannot allocate memory", "pthread_create failed"):
		return wire.OutOfMemory(limits.Memory)
	}
	return cause
}

// firstBytes keeps the start of a worker's stderr, where the Go runtime says why it gave up.
type firstBytes struct{ kept []byte }

func (b *firstBytes) Write(p []byte) (int, error) {
	b.kept = append(b.kept, p[:min(len(p), 2048-len(b.kept))]...)
	return len(p), nil
}

func (b *firstBytes) mention(phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(string(b.kept), phrase) {
			return true
		}
	}
	return false
}

package isolate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

// run is the core's side of one top-level run.
type run struct {
	worker   *process
	limits   Limits
	host     Host
	logs     []string
	logBytes int
	serving  sync.WaitGroup
	idle     chan func() // to the goroutines that have finished a call
	writing  sync.Mutex
	filing   sync.Mutex // held from the start of a file call until its answer is sent

	mu          sync.Mutex
	calls       map[uint32]context.CancelFunc
	callBytes   int64
	refusals    map[fault.Code]bool // the codes that the host has given
	toldOfWrite bool                // one of its refusals has
}

func newRun(w *process, limits Limits, host Host) *run {
	return &run{
		worker: w, limits: limits, host: host, idle: make(chan func()),
		calls: map[uint32]context.CancelFunc{}, refusals: map[fault.Code]bool{},
	}
}

func (r *run) do(ctx context.Context, kind wire.Kind, script Script) (Result, error) {
	r.worker.budget.Store(new(r.limits.Time))
	err := wire.Encode(kind, 0, &wire.Job{
		Source:      wire.Source{Name: script.Name, Code: script.Code},
		Nanoseconds: int64(r.limits.Time), Memory: r.limits.Memory, RequestBytes: r.limits.RequestBytes,
		Input: script.Input,
	}).Send(r.worker.in)

	ctx, cancel := context.WithCancel(ctx)
	var value json.RawMessage
	if err == nil {
		value, err = r.listen(ctx)
	}
	cancel()
	if err != nil {
		err = r.explain(err)
	}
	r.awaitCalls()
	return Result{Value: value, Logs: r.logs}, err
}

func (r *run) explain(err error) *fault.Error {
	if errors.Is(err, wire.ErrMalformed) {
		r.worker.kill(fault.New(fault.ScriptError, "the script's process was ended: %v", err))
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure
	}
	return r.worker.death(r.limits)
}

func (r *run) awaitCalls() {
	// An answer may be stuck halfway into the pipe of a worker that has stopped reading.
	stuck := time.AfterFunc(5*time.Second, func() { r.worker.kill(errExited) })
	defer stuck.Stop()
	close(r.idle)
	r.serving.Wait()
}

// listen serves the worker's messages until the one that ends the run.
func (r *run) listen(ctx context.Context) (json.RawMessage, error) {
	largest := max(maxParcel, r.limits.RequestBytes+wire.MaxHead)
	for {
		frame, err := wire.Read(r.worker.out, largest)
		if err != nil {
			return nil, err
		}
		switch frame.Kind {
		case wire.KindDone:
			return resultIn(frame)
		case wire.KindFail:
			return nil, r.failureIn(frame)
		case wire.KindLog:
			err = r.log(frame)
		case wire.KindAbort:
			r.abort(frame.ID)
		default:
			err = r.begin(ctx, frame)
		}
		if err != nil {
			return nil, err
		}
	}
}

func malformed(what string) error { return fmt.Errorf("%w: %s", wire.ErrMalformed, what) }

func isJSON(text []byte) bool { return utf8.Valid(text) && json.Valid(text) }

func resultIn(frame wire.Frame) (json.RawMessage, error) {
	var result wire.Data
	if err := frame.Decode(&result); err != nil {
		return nil, err
	}
	if len(result.Bytes) > wire.MaxResult || !isJSON(result.Bytes) {
		return nil, malformed("a result that is too large, too deep or not JSON")
	}
	return result.Bytes, nil
}

// failureIn believes a code such as "denied", or a warning of a write, only if the host gave it during this run.
func (r *run) failureIn(frame wire.Frame) error {
	var failure wire.Failure
	if err := frame.Decode(&failure); err != nil {
		return err
	}
	if len(failure.Message) > wire.MaxFailure {
		return malformed("an overlong error")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	believed := failure.Fault()
	if believed.Code != fault.Limit && !r.refusals[believed.Code] {
		believed.Code = fault.ScriptError
	}
	believed.TellsOfWrite = believed.TellsOfWrite && r.toldOfWrite
	return believed
}

func (r *run) log(frame wire.Frame) error {
	var line wire.Data
	if err := frame.Decode(&line); err != nil {
		return err
	}
	r.logBytes += len(line.Bytes)
	if len(r.logs) == wire.MaxLogLines || r.logBytes > wire.MaxLogBytes {
		return malformed("too much log")
	}
	r.logs = append(r.logs, strings.ToValidUTF8(string(line.Bytes), "\uFFFD"))
	return nil
}

package isolate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

// MaxFile is the most bytes that go to a job or a script's file call, or come back from one.
const MaxFile = wire.MaxFile

const maxParcel = wire.MaxFile + 2*wire.MaxHead

// Job runs the Go function that the worker's table has for kind, under the time and memory of
// limits. head is JSON, or empty. Two jobs run at once, beside the scripts, and the rest queue.
// What comes back is valid JSON and bytes, and otherwise untrusted. An error is a *fault.Error.
func (g *Group) Job(ctx context.Context, kind string, head json.RawMessage, input []byte, limits Limits) (json.RawMessage, []byte, error) {
	work := &wire.Work{
		Nanoseconds: int64(limits.Time), Memory: limits.Memory,
		Parcel: wire.Parcel{Name: kind, Head: cmp.Or(string(head), "null"), Data: input},
	}
	switch {
	case limits.Time <= 0:
		return nil, nil, wire.JobOutOfTime(0)
	case int64(len(input)) >= limits.Memory:
		return nil, nil, wire.JobOutOfMemory(max(limits.Memory, 0))
	case !work.Fits():
		return nil, nil, wire.TooLarge()
	}
	var output wire.Parcel
	err := g.occupy(ctx, g.jobSlots, limits.Memory, func(w *process) (err error) {
		w.budget.Store(new(limits.Time))
		if err = wire.Encode(wire.KindWork, 0, work).Send(w.in); err == nil {
			output, err = outputOf(w)
		}
		if err != nil {
			return explainJob(w, limits, err)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return json.RawMessage(output.Head), output.Data, nil
}

func outputOf(w *process) (wire.Parcel, error) {
	frame, err := wire.Read(w.out, maxParcel)
	if err != nil {
		return wire.Parcel{}, err
	}
	if frame.Kind == wire.KindOutput {
		return parcelIn(frame)
	}
	var failure wire.Failure
	if frame.Kind != wire.KindFail || frame.Decode(&failure) != nil || len(failure.Message) > wire.MaxFailure {
		return wire.Parcel{}, malformed("neither a job's output nor its failure")
	}
	// A job decides nothing, so it is not believed if it says "denied" or the like.
	believed := failure.Fault()
	if believed.Code != fault.Limit {
		believed.Code = fault.Invalid
	}
	believed.TellsOfWrite = false
	return wire.Parcel{}, believed
}

func parcelIn(frame wire.Frame) (parcel wire.Parcel, err error) {
	if err = frame.Decode(&parcel); err == nil && (!parcel.Fits() || !isJSON([]byte(parcel.Head))) {
		err = malformed("data that is oversized or has no JSON head")
	}
	return parcel, err
}

// explainJob words a worker's death for someone who wrote no script.
func explainJob(w *process, limits Limits, err error) *fault.Error {
	if errors.Is(err, wire.ErrMalformed) {
		w.kill(fault.New(fault.Invalid, "the process that did the work was ended: %v", err))
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure
	}
	death := w.death(limits)
	switch *death {
	case *wire.OutOfTime(limits.Time):
		return wire.JobOutOfTime(limits.Time)
	case *wire.OutOfMemory(limits.Memory):
		return wire.JobOutOfMemory(limits.Memory)
	case *wire.TooDeep(), *errExited:
		return fault.New(fault.Invalid, "the work ended unexpectedly; the file may be damaged")
	}
	return death
}

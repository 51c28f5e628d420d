package isolate

import (
	"cmp"
	"context"
	"errors"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/wire"
)

var errNoReply = errors.New("the request got no reply")

// answer is what goes back for one call.
type answer struct {
	message wire.Message
	failure *fault.Error
	release func()
}

// begin starts on a worker's call, if that keeps within the bounds.
func (r *run) begin(ctx context.Context, frame wire.Frame) error {
	serve, err := r.parseCall(frame)
	if err != nil {
		return err
	}
	id, size := frame.ID, int64(len(frame.Payload))
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls[id] != nil || !wire.HasRoom(len(r.calls), r.callBytes, size, r.limits.RequestBytes) {
		return malformed("more calls than it may have open")
	}
	callCtx, cancel := context.WithCancel(ctx)
	r.calls[id] = cancel
	r.callBytes += size
	r.dispatch(func() {
		defer cancel()
		r.respond(ctx, id, size, serve(callCtx))
	})
	return nil
}

// dispatch prefers a goroutine that has served a call before, as its stack has already grown to the host's needs.
func (r *run) dispatch(call func()) {
	select {
	case r.idle <- call:
	default:
		r.serving.Go(func() {
			for ; call != nil; call = <-r.idle {
				call()
			}
		})
	}
}

// parseCall is the table of what a worker may ask for.
func (r *run) parseCall(frame wire.Frame) (func(context.Context) answer, error) {
	if r.host == nil {
		return nil, malformed("a call, where none may be made")
	}
	switch frame.Kind {
	case wire.KindFetch:
		var request wire.Request
		err := frame.Decode(&request)
		if int64(len(request.Body)) > r.limits.RequestBytes || len(frame.Payload)-len(request.Body) > wire.MaxHead {
			err = malformed("an oversized request")
		}
		return func(ctx context.Context) answer { return r.fetch(ctx, Request(request)) }, err
	case wire.KindSkill:
		var name wire.Data
		err := frame.Decode(&name)
		if len(name.Bytes) > wire.MaxName {
			err = malformed("an overlong name")
		}
		return func(ctx context.Context) answer { return r.skill(ctx, string(name.Bytes)) }, err
	case wire.KindTool:
		var use wire.Tool
		err := frame.Decode(&use)
		if len(use.Name) > wire.MaxName || int64(len(use.Args)) > r.limits.RequestBytes || !isJSON(use.Args) || use.Args[0] != '{' {
			err = malformed("a tool call that is oversized or has no JSON object")
		}
		return func(ctx context.Context) answer { return r.tool(ctx, use) }, err
	case wire.KindFile:
		parcel, err := parcelIn(frame)
		return func(ctx context.Context) answer { return r.file(ctx, parcel) }, err
	}
	return nil, malformed("an unknown kind")
}

func (r *run) fetch(ctx context.Context, request Request) answer {
	reply, err := r.host.Fetch(ctx, request)
	if reply == nil {
		reply, err = new(Reply), cmp.Or(err, errNoReply)
	}
	if err != nil {
		return answer{failure: fault.From(err, fault.Network), release: reply.Release}
	}
	header := make([][2]string, 0, len(reply.Header))
	for name, values := range reply.Header {
		for _, value := range values {
			header = append(header, [2]string{name, value})
		}
	}
	return answer{
		message: &wire.Reply{Status: int64(reply.Status), URL: reply.URL, Redirected: reply.Redirected, Header: header, Body: reply.Body},
		release: reply.Release,
	}
}

func (r *run) skill(ctx context.Context, name string) answer {
	script, err := r.host.Skill(ctx, name)
	if err != nil {
		return answer{failure: fault.From(err, fault.NotFound)}
	}
	return answer{message: &wire.Source{Name: name, Code: script.Code}}
}

func (r *run) tool(ctx context.Context, use wire.Tool) answer {
	result, err := r.host.Tool(ctx, use.Name, use.Args)
	if err != nil {
		return answer{failure: fault.From(err, fault.ScriptError)}
	}
	if len(result) == 0 {
		result = []byte("null")
	}
	return answer{message: &wire.Data{Bytes: result}}
}

// file serves one call at a time, so that a run holds one file in the core and not one for each open call.
func (r *run) file(ctx context.Context, call wire.Parcel) answer {
	r.filing.Lock()
	a := answer{release: r.filing.Unlock}
	if ctx.Err() != nil {
		a.failure = fault.Interrupted(ctx)
		return a
	}
	head, data, err := r.host.File(ctx, call.Name, []byte(call.Head), call.Data)
	switch parcel := (&wire.Parcel{Head: cmp.Or(string(head), "null"), Data: data}); {
	case err != nil:
		a.failure = fault.From(err, fault.Invalid)
	case !parcel.Fits():
		a.failure = wire.TooLarge()
	default:
		a.message = parcel
	}
	return a
}

func (r *run) respond(runCtx context.Context, id uint32, size int64, a answer) {
	if a.release != nil {
		defer a.release()
	}
	// The call stays open until its turn to write, so a worker that does not read cannot pile up answers.
	r.writing.Lock()
	defer r.writing.Unlock()
	r.mu.Lock()
	delete(r.calls, id)
	r.callBytes -= size
	kind := wire.KindAnswer
	if a.failure != nil {
		r.refusals[a.failure.Code] = true
		r.toldOfWrite = r.toldOfWrite || a.failure.TellsOfWrite
		kind, a.message = wire.KindRefusal, wire.FailureOf(a.failure)
	}
	r.mu.Unlock()
	if runCtx.Err() == nil {
		_ = wire.Encode(kind, id, a.message).Send(r.worker.in) // listen notices a dead worker
	}
}

func (r *run) abort(id uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel := r.calls[id]; cancel != nil {
		cancel()
	}
}

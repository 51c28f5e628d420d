package gate

import (
	"context"
	"errors"
	"fmt"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Session is one task's way out. Its connections and TLS sessions are its own,
// so nothing that a server ties to them passes to another task. It is safe for
// concurrent use.
type Session struct {
	config *Config
	guard  *guard.Guard
	masker masker
	pools  *pools
	budget *budget
	pauses pauses
	kennel *kennel // apart from the session, which its timer would keep in memory, and the task with it
	open   context.Context
	close  context.CancelCauseFunc
}

// NewSession returns the session of the task that taskGuard guards.
func (g *Gate) NewSession(taskGuard *guard.Guard) *Session {
	s := &Session{config: &g.config, guard: taskGuard, masker: masker{g.config.Keys}, budget: newBudget()}
	s.pauses.byService, s.kennel = map[string]*pause{}, &kennel{config: s.config}
	s.open, s.close = context.WithCancelCause(g.open)
	s.pools = newPools(s.open, g.dialer)
	return s
}

// Close ends the session's requests and closes its connections.
func (s *Session) Close() {
	s.close(fault.New(fault.Stopped, "the task has ended"))
	s.kennel.close()
}

// Do puts the request, and each redirect that follows, to the guard, and sends
// what is permitted. Its error is a *fault.Error that holds no secret.
func (s *Session) Do(ctx context.Context, request Request) (*Reply, error) {
	if s.open.Err() != nil {
		return nil, fault.Interrupted(s.open)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s.open, func() { cancel(context.Cause(s.open)) })()

	next, err := newHop(s.guard.Rules(), request)
	if err != nil {
		return nil, s.refuse(request.Method, request.URL, err)
	}
	var delivered string
	for {
		x := s.deliver(ctx, exchange{Session: s, hop: next, sink: request.Sink, group: request.Group, cancel: cancel, backOff: firstWait})
		if x.write && x.outcome.Status != 0 {
			delivered = fmt.Sprintf(" (the %s to %s did arrive, and was answered with status %d: do not repeat it)",
				x.Method, x.URL.Origin(), x.outcome.Status)
		}
		switch {
		case x.err != nil:
			return nil, s.masker.fault(withNote(x.err, delivered, delivered != ""))
		case x.reply != nil:
			return x.reply, nil
		}
		next = x.next
	}
}

// refuse journals a request that never came before the guard.
func (s *Session) refuse(method, url string, err error) error {
	masked := s.masker.fault(err)
	s.guard.Refuse(method, url, masked)
	return masked
}

func withNote(err error, note string, ofWrite bool) error {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok {
		known = describe(err)
	}
	noted := known.Reworded("%s%s", known.Message, note)
	noted.TellsOfWrite = noted.TellsOfWrite || ofWrite
	return noted
}

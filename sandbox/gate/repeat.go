package gate

import (
	"context"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// repeat marks a request that goes before the guard again, byte for byte. The
// policy, the limits and the journal treat it as new; only the person is spared.
type repeat struct {
	// approved is set if the person said yes to these very bytes.
	approved bool
	// optional is set if there is a reply to fall back on, so that nothing is worth a question.
	optional bool
}

type repeatKey struct{}

// askOnce is an approver that answers for a repeat with the yes that it has had.
type askOnce struct{ person guard.Approver }

func (a askOnce) Ask(ctx context.Context, question guard.Question) (guard.Answer, error) {
	r, _ := ctx.Value(repeatKey{}).(*repeat)
	switch {
	case r == nil:
	case r.approved && (question.Kind == guard.KindRequest || question.Kind == guard.KindFlow):
		return guard.Answer{Choice: guard.Allow, Scope: guard.Once}, nil
	case r.optional:
		return guard.Answer{}, fault.New(fault.Denied, "nobody is asked for the sake of a retry")
	}
	return a.person.Ask(ctx, question)
}

func (x *exchange) authorize(ctx context.Context) (*guard.Permit, error) {
	if x.repeat != nil {
		ctx = context.WithValue(ctx, repeatKey{}, x.repeat)
	}
	return x.guard.Authorize(ctx, guard.Action{Request: &x.Request, Ready: x.ready, Group: x.group})
}

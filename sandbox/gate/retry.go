package gate

import (
	"context"
	"net/http"
	"time"

	"gatehouse/sandbox/fault"
)

// What a service's rate limit may cost one request.
const (
	// MaxTries is how often a read is sent to a service that says to wait.
	MaxTries = 5
	// MaxWait bounds the sum of a request's waits.
	MaxWait = 2 * time.Minute
	// firstWait applies if the service names no time, and doubles with each try.
	firstWait = time.Second
)

// errHeldBack ends a permit whose service said to wait while it was queued.
var errHeldBack = fault.New(fault.Limit, "held back, because the service has asked for a pause")

// result is what came of one exchange.
type result struct {
	*exchange
	reply *Reply
	err   error
}

// tries is one hop's way through a service's 401 and its rate limit.
type tries struct {
	blank   exchange
	pause   *pause
	limited int // replies that said to wait
	waited  time.Duration
	renewed bool
	inLane  bool
	// refused is the service's last answer, which stands unless another try is permitted.
	refused *result
}

// deliver runs an exchange, and runs it again where a service calls for that.
// Each try has a permit of its own, so none is held during a wait.
func (s *Session) deliver(ctx context.Context, x exchange) result {
	if x.Service == "" {
		reply, err := x.run(ctx)
		return result{&x, reply, err}
	}
	t := tries{blank: x, pause: s.pauses.of(x.Service)}
	defer t.leaveLane()
	for {
		if last, final := t.next(ctx); final {
			return last
		}
	}
}

func (t *tries) next(ctx context.Context) (last result, final bool) {
	x := t.blank
	last.exchange = &x
	if last.err = t.wait(ctx); last.err != nil {
		return last, true
	}
	if t.limited > 0 && t.pause.left() > t.patience() { // another reply has made the pause too long
		return *t.refused, true
	}
	x.heldBack = t.mustWait
	last.reply, last.err = x.run(ctx)
	switch {
	case ctx.Err() != nil:
		return last, true
	case x.permit == nil && t.refused != nil:
		return *t.refused, true
	case x.permit == nil:
		return last, true
	case x.postponed:
	case !t.callsForAnother(ctx, &last):
		return last, true
	default:
		if t.refused = &last; last.reply != nil {
			last.reply.Release() // whoever waits for a share must hold none
		}
	}
	if t.blank.earlier == nil {
		t.blank.earlier, t.blank.group = x.permit, nil
	}
	t.blank.optional = t.refused != nil
	return last, false
}

// callsForAnother acts on a service's answer, and reports whether to send again.
func (t *tries) callsForAnother(ctx context.Context, last *result) bool {
	// A long reply cannot be kept outside the budget while its request waits.
	short := last.reply == nil || len(last.reply.Body) <= smallBody
	if last.outcome.Status == http.StatusUnauthorized && !t.renewed {
		t.renewed = true
		return last.renew(ctx) && short
	}
	if !last.limited || last.write {
		return false
	}
	t.limited++
	t.blank.backOff *= 2
	return short && t.limited < MaxTries && last.wait <= t.patience()
}

// renew reports whether there is another token to try. If the login has ended
// instead, the way to reconnect replaces the bare 401.
func (r *result) renew(ctx context.Context) bool {
	service := r.permit.Rules().Services[r.Service]
	if r.config.Keys.Renew(ctx, service, r.credential.header) {
		return true
	}
	if _, _, _, err := r.config.Keys.Credential(ctx, service); fault.Is(err, fault.NotConnected) {
		if r.reply != nil {
			r.reply.Release()
		}
		r.reply, r.err = nil, err
	}
	return false
}

// patience is how much longer the request may wait.
func (t *tries) patience() time.Duration { return min(MaxWait-t.waited, t.blank.guard.TimeLeft()) }

// mustWait is false for a pause that is too long: the service's reply will then tell the agent.
func (t *tries) mustWait() bool {
	left := t.pause.left()
	return left > 0 && left <= t.patience()
}

func (t *tries) wait(ctx context.Context) error {
	// A first try takes no lane, since it may wait for the person.
	if t.blank.earlier != nil && !t.inLane {
		select {
		case t.pause.lanes <- struct{}{}:
			t.inLane = true
		case <-ctx.Done():
			return fault.Interrupted(ctx)
		}
	}
	for t.mustWait() {
		left := max(t.pause.left(), 0)
		select {
		case <-time.After(left):
			t.waited += left
		case <-ctx.Done():
			return fault.Interrupted(ctx)
		}
	}
	return nil
}

func (t *tries) leaveLane() {
	if t.inLane {
		<-t.pause.lanes
	}
}

package gate

import (
	"cmp"
	"net/http"
	"sync"
	"time"

	"gatehouse/policies"
)

// maxLanes is how many of a task's repeated requests go to one service at a
// time, so that the end of a pause does not bring on the next one.
const maxLanes = 4

// pauses holds, by service, how long one task has been told to wait.
type pauses struct {
	mu        sync.Mutex
	byService map[string]*pause
}

type pause struct {
	lanes chan struct{}

	mu    sync.Mutex
	until time.Time
}

func (p *pauses) of(service string) *pause {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byService[service] == nil {
		p.byService[service] = &pause{lanes: make(chan struct{}, maxLanes)}
	}
	return p.byService[service]
}

func (p *pause) left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

func (p *pause) extend(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(wait); until.After(p.until) {
		p.until = until
	}
}

// heedRateLimit starts the service's pause if its reply asks for one. It does so
// before the permit is finished, which lets the next request in.
func (x *exchange) heedRateLimit(response *http.Response) {
	service := x.permit.Rules().Services[x.Service]
	if service == nil || response.StatusCode < http.StatusBadRequest {
		return
	}
	wait, limited := service.RateLimit.Wait(response.StatusCode, response.Header, time.Now())
	if x.waitNamed = wait > 0; limited {
		x.startPause(wait)
	}
}

// heedComplaint does the same for a service that says so only in the body.
func (x *exchange) heedComplaint(reply *Reply) {
	if x.Service == "" || reply == nil || x.waitNamed {
		return
	}
	if wait, limited := policies.RateLimitIn(x.outcome.Status, reply.Body); limited {
		x.startPause(wait)
	}
}

func (x *exchange) startPause(wait time.Duration) {
	x.wait, x.limited = cmp.Or(wait, x.backOff), true
	// Nobody would sit out a longer pause, and it would hide the short ones of other operations.
	if x.wait <= min(MaxWait, x.guard.TimeLeft()) {
		x.pauses.of(x.Service).extend(x.wait)
	}
}

package gate

import (
	"cmp"
	"net/http"
	"sync"
	"time"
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
	x.wait, x.limited = service.RateLimit.Wait(response.StatusCode, response.Header, time.Now())
	// Nobody would sit out a longer pause, and it would hide the short ones of other operations.
	if x.wait = cmp.Or(x.wait, x.backOff); x.limited && x.wait <= min(MaxWait, x.guard.TimeLeft()) {
		x.pauses.of(x.Service).extend(x.wait)
	}
}

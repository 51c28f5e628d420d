package gate

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"gatehouse/sandbox/fault"
)

// soonestCheck keeps a watchdog that is paused at its deadline from being checked in a tight loop.
const soonestCheck = 10 * time.Millisecond

// kennel runs a session's watchdogs on one timer. A timer for each request
// would wake another thread whenever it was set.
type kennel struct {
	config *Config

	mu    sync.Mutex // also for the watchdogs' clocks
	dogs  []*watchdog
	timer *time.Timer // nil unless it is set
}

// watchdog cancels a request whose server is silent or too slow. Its clocks
// stand still while it is paused.
type watchdog struct {
	*kennel
	origin string
	cancel context.CancelCauseFunc

	heard    time.Time
	deadline time.Time
	pausedAt time.Time // zero while it runs
}

func (k *kennel) start(origin string, cancel context.CancelCauseFunc) *watchdog {
	now := time.Now()
	w := &watchdog{kennel: k, origin: origin, cancel: cancel, heard: now, deadline: now.Add(k.config.TotalTimeout)}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.dogs = append(k.dogs, w)
	// A timer that is set already fires no later than this one would.
	if k.timer == nil {
		k.timer = time.AfterFunc(w.left(now), k.check)
	}
	return w
}

func (k *kennel) check() {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, next := time.Now(), min(k.config.SilenceTimeout, k.config.TotalTimeout)
	for _, w := range k.dogs {
		switch left := w.left(now); {
		case left > 0:
			next = min(next, left)
		case now.Before(w.deadline):
			w.cancel(fault.New(fault.Network, "%s was silent for %v, which is the limit; try later", w.origin, k.config.SilenceTimeout))
		default:
			w.cancel(fault.New(fault.Network, "%s did not finish its reply within %v, which is the limit; ask for less at a time", w.origin, k.config.TotalTimeout))
		}
	}
	if k.timer = nil; len(k.dogs) > 0 {
		k.timer = time.AfterFunc(next, k.check)
	}
}

// close stops the timer. Go drops stopped timers, and the ended tasks that they refer
// to, only once they are a quarter of all, so those that are left running keep others too.
func (k *kennel) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.timer != nil && k.timer.Stop() {
		k.timer = nil
	}
}

// left is the least time in which the watchdog can come to cancel.
func (w *watchdog) left(now time.Time) time.Duration {
	if !w.pausedAt.IsZero() {
		return max(w.deadline.Sub(w.pausedAt), soonestCheck)
	}
	return min(w.config.SilenceTimeout-now.Sub(w.heard), w.deadline.Sub(now))
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dogs = slices.DeleteFunc(w.dogs, func(other *watchdog) bool { return other == w })
}

func (w *watchdog) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pausedAt = time.Now()
}

func (w *watchdog) resume() {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	w.deadline = w.deadline.Add(now.Sub(w.pausedAt))
	w.heard, w.pausedAt = now, time.Time{}
}

// watch returns a reader whose progress counts as a sign of life.
func (w *watchdog) watch(source io.Reader) io.Reader { return &watchedReader{w, source} }

type watchedReader struct {
	watchdog *watchdog
	source   io.Reader
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	if n > 0 {
		r.watchdog.mu.Lock()
		r.watchdog.heard = time.Now()
		r.watchdog.mu.Unlock()
	}
	return n, err
}

package gate

import (
	"context"
	"io"
	"sync"
	"time"

	"gatehouse/sandbox/fault"
)

// watchdog cancels a request whose server is silent or too slow. Its clocks
// stand still while it is paused.
type watchdog struct {
	config *Config
	origin string
	cancel context.CancelCauseFunc

	mu       sync.Mutex
	timer    *time.Timer
	heard    time.Time
	deadline time.Time
	pausedAt time.Time // zero while it runs
}

func startWatchdog(config *Config, origin string, cancel context.CancelCauseFunc) *watchdog {
	now := time.Now()
	w := &watchdog{config: config, origin: origin, cancel: cancel, heard: now, deadline: now.Add(config.TotalTimeout)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(w.left(now), w.check)
	return w
}

func (w *watchdog) left(now time.Time) time.Duration {
	return min(w.config.SilenceTimeout-now.Sub(w.heard), w.deadline.Sub(now))
}

func (w *watchdog) check() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch now := time.Now(); {
	case !w.pausedAt.IsZero():
	case w.left(now) > 0:
		w.timer.Reset(w.left(now))
	case now.Before(w.deadline):
		w.cancel(fault.New(fault.Network, "%s was silent for %v, which is the limit; try later", w.origin, w.config.SilenceTimeout))
	default:
		w.cancel(fault.New(fault.Network, "%s did not finish its reply within %v, which is the limit; ask for less at a time", w.origin, w.config.TotalTimeout))
	}
}

func (w *watchdog) pause() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pausedAt = time.Now()
	w.timer.Stop()
}

func (w *watchdog) resume() {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	w.deadline = w.deadline.Add(now.Sub(w.pausedAt))
	w.heard, w.pausedAt = now, time.Time{}
	w.timer.Reset(w.left(now))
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

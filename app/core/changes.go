package core

import "sync"

// Changes signals after anything that a screen shows may have changed. Many changes may
// count as one, and the core never waits for the receiver.
func (c *Core) Changes() (changed <-chan struct{}, stop func()) { return c.watchers.add() }

// watchers wakes those who wait for a change, without ever blocking on them.
type watchers struct {
	mu  sync.Mutex
	all map[chan struct{}]struct{}
}

func (w *watchers) add() (wake <-chan struct{}, remove func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.all == nil {
		w.all = map[chan struct{}]struct{}{}
	}
	channel := make(chan struct{}, 1)
	w.all[channel] = struct{}{}
	return channel, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.all, channel)
	}
}

func (w *watchers) notify() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for channel := range w.all {
		select {
		case channel <- struct{}{}:
		default:
		}
	}
}

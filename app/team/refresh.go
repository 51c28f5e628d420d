package team

import (
	"context"
	"net/http"
	"time"
)

const (
	refreshEvery = 15 * time.Minute
	retryEvery   = 30 * time.Second
	// lastChance is how long a core that ends waits for an overdue download.
	// Without it, a machine that has only short runs would never get a new policy.
	lastChance = 2 * time.Second
)

// KeepFresh downloads the policy until ctx is done: at once, unless that has just
// been tried, then at intervals, and whenever the folder names another address.
func (s *Source) KeepFresh(ctx context.Context, transport http.RoundTripper, justTried bool) {
	var last folder
	var tried time.Time
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for ; ; justTried = false {
		if f, ok := s.remote(); ok && (f.address != last.address || f.key != last.key || f.minSerial != last.minSerial || s.due(f, tried)) {
			if !justTried {
				s.fetchInBackground(ctx, transport)
			}
			last, tried = f, s.now().Round(0) // the wall clock runs on while the machine sleeps
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (s *Source) remote() (folder, bool) {
	if s.place.Offline || !s.place.hasTeam() {
		return folder{}, false
	}
	f, err := s.place.readFolder()
	return f, err == nil && f.address != ""
}

func (s *Source) due(f folder, tried time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	every := refreshEvery
	if s.fetchErr != nil {
		every = retryEvery
	} else if f.maxAge > 0 {
		every = min(every, f.maxAge/2)
	}
	return s.now().Sub(tried).Abs() >= every
}

func (s *Source) fetchInBackground(ctx context.Context, transport http.RoundTripper) {
	var grace time.Duration
	if s.now().Sub(s.Read().Fetched) > refreshEvery {
		grace = lastChance
	}
	fetching, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })()
	s.Fetch(fetching, transport)
}

package mcp

import (
	"context"
	"errors"
	"sync"

	"gatehouse/app/control"
)

// link is the way to the core, which may end and be replaced while the client stays.
type link struct {
	join Join
	turn chan struct{} // held while joining

	mu      sync.Mutex
	current *control.Client
	closed  bool
}

// withCore makes one request, of a new core if the last had gone before it was sent.
func withCore[T any](ctx context.Context, l *link, request func(*control.Client) (T, error)) (answer T, err error) {
	var core *control.Client
	for range 2 {
		if core, err = l.client(ctx, core); err != nil {
			return answer, err
		}
		if answer, err = request(core); !errors.Is(err, control.ErrNotSent) {
			break
		}
	}
	return answer, err
}

// client returns a connection to the core other than dead, which may be nil.
func (l *link) client(ctx context.Context, dead *control.Client) (*control.Client, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l.mu.Lock()
	current, closed := l.current, l.closed
	l.mu.Unlock()
	switch {
	case closed:
		return nil, context.Canceled
	case current != nil && current != dead:
		return current, nil
	}
	fresh, err := l.join(ctx)
	if err == nil && !l.replace(fresh) {
		fresh.Close()
		return nil, context.Canceled
	}
	return fresh, err
}

// replace hangs up on the present core, and reports whether the link is still open.
func (l *link) replace(fresh *control.Client) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		l.current.Close()
	}
	l.current, l.closed = fresh, l.closed || fresh == nil
	return !l.closed
}

func (l *link) close() { l.replace(nil) }

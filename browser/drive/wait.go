package drive

import (
	"context"
	"errors"
	"time"

	"gatehouse/browser/chrome"
)

var errLate = errors.New("the page took too long")

// limit returns a context that ends with errLate, after that much time in which
// no request was waiting for the person.
func (d *Driver) limit(ctx context.Context, left time.Duration) (context.Context, func()) {
	const step = 50 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		ticker := time.NewTicker(step)
		defer ticker.Stop()
		for left > 0 {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				if d.config.Held == nil || !d.config.Held() {
					left -= step
				}
			}
		}
		cancel(errLate)
	}()
	return ctx, func() { cancel(nil) }
}

// await returns once the condition holds. It is checked under the lock, after each change.
func (d *Driver) await(ctx context.Context, condition func() bool) error {
	for {
		d.mu.Lock()
		holds, changed := condition(), d.changed
		d.mu.Unlock()
		if holds {
			return nil
		}
		select {
		case <-changed:
		case <-d.conn.Gone():
			return chrome.ErrGone
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitFor is await with a limit, and reports whether the condition came to hold.
func (d *Driver) awaitFor(ctx context.Context, limit time.Duration, condition func() bool) bool {
	ctx, cancel := d.limit(ctx, limit)
	defer cancel()
	return d.await(ctx, condition) == nil
}

// holds checks a condition under the lock.
func (d *Driver) holds(condition func() bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return condition()
}

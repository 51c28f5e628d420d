package core

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"gatehouse/app/control"
	"gatehouse/app/task"
)

// ErrRunning means that another core holds the home.
var ErrRunning = errors.New("Gatehouse is running already for this home")

const (
	// lockWait is how long another core may take to start, or to end.
	lockWait = 10 * time.Second
	// firstClientWait is how long a background core waits for the client that started it.
	firstClientWait = 10 * time.Second
	// showRest keeps a caller of the socket from holding the window in front of the person.
	showRest = 3 * time.Second
)

// lock takes the home. A core that holds it but does not answer is starting or
// ending, and is waited for.
func (c *Core) lock() (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(c.options.Home.Lock())
	for ctx.Err() == nil {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("lock Gatehouse's home: %w", err)
		}
		if locked {
			return func() { _ = lock.Close() }, nil // the system frees it at exit in any case
		}
		if c.otherStays(ctx) {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil, ErrRunning
}

// otherStays reports whether the core that holds the home is up, and will not give way.
func (c *Core) otherStays(ctx context.Context) bool {
	other, err := control.Dial(ctx, c.options.Home, nil)
	if err != nil {
		return !errors.Is(err, control.ErrNoCore)
	}
	defer other.Close()
	if !c.options.TakeOver {
		return true
	}
	yields, err := other.Yield(ctx)
	if yields {
		c.options.Notice("took over from the core that an agent's client had started; its tasks have ended, and its clients will reconnect")
	}
	return err == nil && !yields
}

// yield ends a background core, and only such a one: the socket must not be
// able to put another approver in the person's place.
func (c *Core) yield() bool {
	if c.options.Background {
		go func() {
			<-c.wired
			c.Close()
		}()
	}
	return c.options.Background
}

func (c *Core) host() control.Host {
	o := c.options
	return control.Host{Window: o.Show != nil, Background: o.Background, Approver: o.Approver, Tasks: c.tasks.Load().Tasks}
}

// showSeldom returns Options.Show, made to ignore a call that comes soon after one that it obeyed.
func (c *Core) showSeldom() func() {
	var mu sync.Mutex
	var last time.Time
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if c.options.Show != nil && time.Since(last) >= showRest {
			last = time.Now()
			c.options.Show()
		}
	}
}

// spareOnlyForAgents keeps no worker ready while nobody is connected, as is so for most of a tray app's day.
func (c *Core) spareOnlyForAgents() {
	kept := true
	c.waitFor(context.Background(), func() bool {
		if keep := c.tasks.Load().Connections > 0; keep != kept || !keep {
			kept = keep
			c.isolates.KeepSpare(keep)
		}
		return false
	})
}

func (c *Core) endWithLastClient() {
	ctx, cancel := context.WithTimeout(context.Background(), firstClientWait)
	defer cancel()
	c.waitFor(ctx, func() bool { return c.tasks.Load().Served })
	c.closeWhen(context.Background(), func(load task.Load) bool { return load.Connections == 0 })
}

// CloseWhenQuiet closes the core once the calls of those who joined it have
// finished, or ctx has ended.
func (c *Core) CloseWhenQuiet(ctx context.Context) {
	c.closeWhen(ctx, func(load task.Load) bool { return load.OneOff == 0 && load.Calls == 0 })
}

func (c *Core) closeWhen(ctx context.Context, quiet func(task.Load) bool) {
	c.waitFor(ctx, func() bool { return c.tasks.RefuseIf(quiet) })
	c.Close()
}

// waitFor reports whether the condition came to hold before ctx ended or the core closed.
func (c *Core) waitFor(ctx context.Context, condition func() bool) bool {
	changed, stop := c.watchers.add()
	defer stop()
	for !condition() {
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case <-c.done:
			return false
		}
	}
	return true
}

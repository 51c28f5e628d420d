package core

import "sync"

// Status is what a tray icon shows.
type Status struct {
	Stopped bool // everything is, until Resume
	Tasks   int
}

// Status returns the core's present state.
func (c *Core) Status() Status {
	load := c.tasks.Load()
	return Status{Stopped: load.Stopped, Tasks: load.Tasks}
}

// Watch calls changed, on a goroutine of its own, after the Status has changed.
func (c *Core) Watch(changed func()) (stop func()) {
	wake, remove := c.watchers.add()
	stopped, last := make(chan struct{}), c.Status()
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-c.done:
				return
			case <-wake:
			}
			if now := c.Status(); now != last {
				last = now
				changed()
			}
		}
	}()
	return sync.OnceFunc(func() {
		remove()
		close(stopped)
	})
}

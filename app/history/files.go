package history

import (
	"gatehouse/app/home"
	"gatehouse/app/kept"
)

// fileCount remembers how many of a task's files wait, since to find out it must hash those that were exported.
type fileCount struct {
	stamp   int64
	waiting int
}

func (c *fileCount) recount(h home.Home, task string) int {
	if stamp := kept.Stamp(h, task); stamp != c.stamp {
		c.stamp, c.waiting = stamp, len(kept.Waiting(h, task))
	}
	return c.waiting
}

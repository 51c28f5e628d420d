package core

import (
	"context"
	"runtime"
	"time"
)

// roomLingers spares a run of short tasks the clearing of a new block for each. It is
// shorter than the quiet after which the tray app gives its memory back.
const roomLingers = time.Second

// roomForTasks spares tasks the frequent collections of a small heap. It holds a
// block that is never written to, since a higher GC percentage would also
// multiply the memory that large replies take.
func (c *Core) roomForTasks() {
	busy := func() bool { return c.tasks.Load().Tasks > 0 }
	for c.waitFor(context.Background(), busy) {
		block := make([]byte, 8<<20)
		for again := true; again; {
			if !c.waitFor(context.Background(), func() bool { return !busy() }) {
				return
			}
			soon, cancel := context.WithTimeout(context.Background(), roomLingers)
			again = c.waitFor(soon, busy)
			cancel()
		}
		runtime.KeepAlive(block)
	}
}

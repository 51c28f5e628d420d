package core

import (
	"context"
	"runtime"
)

// roomForTasks spares tasks the frequent collections of a small heap. It holds a
// block that is never written to, since a higher GC percentage would also
// multiply the memory that large replies take.
func (c *Core) roomForTasks() {
	var block []byte
	c.waitFor(context.Background(), func() bool {
		if c.tasks.Load().Tasks == 0 {
			block = nil
		} else if block == nil {
			block = make([]byte, 8<<20)
		}
		return false
	})
	runtime.KeepAlive(block)
}

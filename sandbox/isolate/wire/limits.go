package wire

import (
	"fmt"
	"time"

	"gatehouse/sandbox/fault"
)

// Either side may be the one to notice a limit, and both word it the same.

// OutOfTime is the failure of a script that used up its running time.
func OutOfTime(limit time.Duration) *fault.Error {
	return fault.New(fault.Limit, "the script ran for more than %s (limits.script_time); look for an endless loop or a slow regular expression, or split the work", limit)
}

// OutOfMemory is the failure of a script that used up its memory.
func OutOfMemory(limit int64) *fault.Error {
	return fault.New(fault.Limit, "the script needed more than %s of memory (limits.memory); hold less at a time", Size(limit))
}

// TooDeep is the failure of a script that used up its stack.
func TooDeep() *fault.Error {
	return fault.New(fault.Limit, "calls or values are nested too deeply (stack overflow); look for endless recursion")
}

// Size writes a number of bytes as a policy does.
func Size(n int64) string {
	switch {
	case n > 0 && n%(1<<20) == 0:
		return fmt.Sprintf("%dMiB", n>>20)
	case n > 0 && n%(1<<10) == 0:
		return fmt.Sprintf("%dKiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}

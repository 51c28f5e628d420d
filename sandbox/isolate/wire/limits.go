package wire

import (
	"fmt"
	"time"

	"gatehouse/sandbox/fault"
)

// Either side may be the one to notice a limit, and both word it the same.

// OutOfTime is the failure of a script that used up its running time.
func OutOfTime(limit time.Duration) *fault.Error {
	return fault.AtLimit("limits.script_time", "the script ran for more than %s (limits.script_time); look for an endless loop or a slow regular expression, or split the work", limit)
}

// OutOfMemory is the failure of a script that used up its memory.
func OutOfMemory(limit int64) *fault.Error {
	return fault.AtLimit("limits.memory", "the script needed more than %s of memory (limits.memory); hold less at a time", Size(limit))
}

// TooDeep is the failure of a script that used up its stack.
func TooDeep() *fault.Error {
	return fault.New(fault.Limit, "calls or values are nested too deeply (stack overflow); look for endless recursion")
}

// TooLarge is the failure of a Parcel that does not fit.
func TooLarge() *fault.Error {
	return fault.New(fault.Limit, "at most %s of data, with %s of names and options, can be handled at a time; use a smaller file", Size(MaxFile), Size(MaxHead))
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

// JobOutOfTime is OutOfTime for a program, or for the reading of a file.
func JobOutOfTime(limit time.Duration) *fault.Error {
	return fault.AtLimit("limits.script_time", "the work took more than %s (limits.script_time); give it a smaller input, or ask the person to raise the limit", limit)
}

// JobOutOfMemory is OutOfMemory for a program, or for the reading of a file.
func JobOutOfMemory(limit int64) *fault.Error {
	return fault.AtLimit("limits.memory", "the work needed more than %s of memory (limits.memory); give it a smaller input, or ask the person to raise the limit", Size(limit))
}

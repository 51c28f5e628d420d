package confine

import (
	"os"
	"syscall"
)

// Input is the child's end of its pipe. Call it before Self.
// It waits in Go's poller: a read that blocks makes the runtime wake other threads for every message.
func Input() *os.File {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}

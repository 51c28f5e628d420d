//go:build !windows

package ask

import (
	"os"

	"golang.org/x/sys/unix"
)

// stopEcho hides what is typed on a terminal, and returns what undoes that. For
// any other file it returns nil.
func stopEcho(file *os.File) (undo func()) {
	fd := int(file.Fd())
	was, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return nil
	}
	hidden := *was
	hidden.Lflag &^= unix.ECHO
	if unix.IoctlSetTermios(fd, setTermios, &hidden) != nil {
		return nil
	}
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, was) } // it fails only once the terminal is gone
}

//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// noWait keeps a file that has just become a FIFO from blocking its opening.
const noWait = syscall.O_NONBLOCK

func hardLinked(_ *os.File, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}

// Package confine takes from a worker process all that the operating system lets it.
// The parent calls Start and holds a Child; the child calls Self before it reads any script.
package confine

import "errors"

// ErrNoSeccomp is in the error of Self on a Linux that cannot confine a process.
var ErrNoSeccomp = errors.New("scripts need a kernel with seccomp filters")

// Report says how the calling process is confined.
type Report struct {
	Measures     []string
	AddressSpace int64 // bytes in use before any script, for Child.CapMemory
}

// headroom is added to a hard memory cap, because Go reserves its heap in steps
// of 64 MiB. The worker's own watchdog holds the exact figure.
const headroom = 96 << 20

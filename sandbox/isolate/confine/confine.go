// Package confine takes from a worker process all that the operating system lets it.
// The parent calls Start and holds a Child; the child calls Self before it reads any script.
package confine

// Report says how the calling process is confined.
type Report struct {
	Measures     []string
	AddressSpace int64 // bytes in use before any script, for Child.CapMemory
}

// headroom is added to a hard memory cap, because Go reserves its heap in steps
// of 64 MiB. The worker's own watchdog holds the exact figure.
const headroom = 96 << 20

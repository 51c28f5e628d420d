package main

import (
	"os"
	"syscall"
	"unsafe"
)

// The tests lay this file over cmd/gatehouse. It adds to the wall clock of that program alone
// the seconds in the file that SHIFT_FILE names, and leaves the monotonic clock, as setting the date does.

var shift *int64

func shiftClock()

func init() {
	file, err := os.Open(os.Getenv("SHIFT_FILE"))
	if err != nil {
		return // a worker has no environment
	}
	defer file.Close()
	shared, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		panic(err)
	}
	shift = (*int64)(unsafe.Pointer(&shared[0]))
	shiftClock()
}

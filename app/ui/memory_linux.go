package ui

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
)

// freeMemory also trims the C heap, where glibc keeps what OpenGL has freed.
func freeMemory() {
	debug.FreeOSMemory()
	C.trim()
	releaseProgram()
}

// releaseProgram lets go of the program's own pages, most of which only its start has
// needed. They stay in the system's file cache until it wants the room, and come back when used.
func releaseProgram() {
	program, err := os.Executable()
	if err != nil {
		return
	}
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return
	}
	var unchanged [][2]uintptr
	var from, to uintptr
	for line := range strings.Lines(string(maps)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"): // a mapping begins
			_, err := fmt.Sscanf(fields[0], "%x-%x", &from, &to)
			if err != nil || strings.Contains(fields[1], "w") || !strings.HasSuffix(line, " "+program+"\n") {
				from, to = 0, 0
			}
		// A page that the loader has written to cannot be read back from the file.
		case (fields[0] == "Anonymous:" || fields[0] == "Swap:") && fields[1] != "0":
			from, to = 0, 0
		case fields[0] == "VmFlags:" && to > from: // it ends
			unchanged = append(unchanged, [2]uintptr{from, to - from})
		}
	}
	for _, pages := range unchanged {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, pages[0], pages[1], syscall.MADV_DONTNEED) // it is only advice
	}
}

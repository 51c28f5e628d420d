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

import "runtime/debug"

// freeMemory also trims the C heap, where glibc keeps what OpenGL has freed.
func freeMemory() {
	debug.FreeOSMemory()
	C.trim()
}

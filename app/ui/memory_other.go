//go:build !linux

package ui

import "runtime/debug"

func freeMemory() { debug.FreeOSMemory() }

//go:build !linux

package confine

import "os"

// Input is the child's end of its pipe. Call it before Self.
func Input() *os.File { return os.Stdin }

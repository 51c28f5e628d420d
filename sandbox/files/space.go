// Package files holds a task's files.
package files

import "gatehouse/sandbox/guard"

// Config connects a Space to its task.
type Config struct {
	// Dir is the task's folder. It is made when it is first needed.
	Dir   string
	Guard *guard.Guard
}

// Space is one task's files. It is safe for concurrent use.
type Space struct{ config Config }

// Open returns the files of a task that begins now. It touches no disk.
func Open(config Config) *Space { return &Space{config: config} }

// Close returns the paths of the files that are kept.
func (s *Space) Close() (kept []string) { return nil }

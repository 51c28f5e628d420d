package ui

import (
	"strings"
	"sync"
)

// An inbox takes news from any goroutine: that something has changed, and the core's
// notices, such as that an edited policy is broken, which it keeps until they are read.
type inbox struct {
	changed chan struct{}

	mu     sync.Mutex
	unread []string // newest first
}

func newInbox() *inbox { return &inbox{changed: make(chan struct{}, 1)} }

// wake asks for a fresh look at the core. It never blocks, and many calls count as one.
func (in *inbox) wake() {
	select {
	case in.changed <- struct{}{}:
	default:
	}
}

func (in *inbox) notice(text string) {
	const keep = 10
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unread = append([]string{text}, in.unread[:min(len(in.unread), keep-1)]...)
	in.wake()
}

func (in *inbox) count() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.unread)
}

// take returns the unread notices as one text.
func (in *inbox) take() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	text := strings.Join(in.unread, "\n\n")
	in.unread = nil
	return text
}

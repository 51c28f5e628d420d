package shell

import (
	"slices"
	"sync"
	"sync/atomic"
)

// An Inbox takes news for the shell from any goroutine, even before there is a shell.
type Inbox struct {
	changed chan struct{}
	noTray  atomic.Bool
	wanted  atomic.Bool // another launch has asked for the window

	mu     sync.Mutex
	unread []string // newest first; replaced, never changed
}

// NewInbox returns an empty inbox.
func NewInbox() *Inbox { return &Inbox{changed: make(chan struct{}, 1)} }

// wake asks for a fresh look at the core. It never blocks, and many calls count as one.
func (in *Inbox) wake() {
	select {
	case in.changed <- struct{}{}:
	default:
	}
}

// Notice keeps something that the person should know, such as that an edited policy is broken, until they dismiss it.
func (in *Inbox) Notice(text string) {
	const keep = 10
	in.mu.Lock()
	defer in.mu.Unlock()
	older := in.without(text)
	in.unread = append([]string{text}, older[:min(len(older), keep-1)]...)
	in.wake()
}

// Show asks for the window on behalf of somebody who may not be the person.
func (in *Inbox) Show() {
	in.wanted.Store(true)
	in.wake()
}

// HasTray says whether the desktop has a tray. Until it is called, it is taken to have one.
func (in *Inbox) HasTray(present bool) {
	in.noTray.Store(!present)
	in.wake()
}

func (in *Inbox) notices() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.unread
}

func (in *Inbox) dismiss(text string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.unread = in.without(text)
	in.wake()
}

func (in *Inbox) without(text string) []string {
	return slices.DeleteFunc(slices.Clone(in.unread), func(kept string) bool { return kept == text })
}

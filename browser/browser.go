// Package browser is a task's throwaway Chrome, as the tools use it. It joins
// the parts below it: the boundary decides what may be sent, drive acts, sight
// sees, and handover gives the page to the person.
package browser

import (
	"context"
	"sync"
	"sync/atomic"

	"gatehouse/browser/logins"
	"gatehouse/browser/secrets"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
)

// Shared is what the browsers of all tasks use.
type Shared struct {
	// Profiles is the folder of the temporary profiles.
	Profiles string
	// Path returns the program that the settings name, or "".
	Path   func() string
	Dialer *gate.Dialer
	Logins *logins.Store
	// CanShow is set if the approver can give a page to the person.
	CanShow bool
}

// Config connects a browser to its task.
type Config struct {
	Shared
	// Context is the task's life.
	Context context.Context
	Guard   *guard.Guard
	Files   *files.Space
	// Secrets must be among what the guard masks.
	Secrets *secrets.Set
	// Asked returns how many questions the task has put.
	Asked func() int64
}

// Browser is one task's browser. Chrome starts with the first call that needs
// it. Calls take turns.
type Browser struct {
	config     Config
	turn       chan struct{}
	handedOver atomic.Bool
	journal    journal

	mu      sync.Mutex
	running *instance
	used    bool
}

// Result is what the agent gets. A call that fails may have a Text too.
type Result struct {
	Text      string
	Image     []byte
	ImageType string
}

// Asking is the argument that every action takes.
type Asking struct {
	// Ask puts to the person the writes that the action causes, which would
	// otherwise be refused quietly.
	Ask bool `json:"ask,omitempty"`
}

func (a Asking) asking() Asking { return a }

// New returns a task's browser.
func New(config Config) *Browser {
	return &Browser{config: config, turn: make(chan struct{}, 1), journal: journal{guard: config.Guard, dir: config.Files.Dir()}}
}

// Kill ends Chrome's processes without waiting for them or for a call. Close must follow.
func (b *Browser) Kill() {
	if in := b.current(); in != nil {
		in.process.Kill()
	}
}

// Close destroys Chrome and its profile, and reports whether the task had one.
// No call may be running.
func (b *Browser) Close() (used bool) {
	b.discard()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Quit is browser_close. The next call starts a new browser.
func (b *Browser) Quit(ctx context.Context, _ struct{}) (Result, error) {
	if err := b.takeTurn(ctx); err != nil {
		return Result{}, err
	}
	defer b.endTurn()
	b.discard()
	return Result{Text: "The browser is closed, and its cookies and storage are destroyed."}, nil
}

var errHandedOver = fault.New(fault.Denied, "the person has the page, so you can neither see nor touch it. Wait for pause_for_human to return")

func (b *Browser) takeTurn(ctx context.Context) error {
	if b.handedOver.Load() {
		return errHandedOver
	}
	select {
	case b.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fault.Interrupted(ctx)
	}
}

func (b *Browser) endTurn() { <-b.turn }

func (b *Browser) current() *instance {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.running
}

func (b *Browser) replace(next *instance) {
	b.mu.Lock()
	last := b.running
	b.running, b.used = next, b.used || next != nil
	b.mu.Unlock()
	if last != nil {
		last.close()
	}
}

func (b *Browser) discard() { b.replace(nil) }

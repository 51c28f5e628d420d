// Package task runs tool calls. A caller's Connection has one task at a time,
// and a task owns all that its calls use, which ends when it does.
package task

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gatehouse/app/ask"
	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/journal"
	"gatehouse/app/marks"
	"gatehouse/browser"
	"gatehouse/internal/atomicfile"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/isolate"
	"gatehouse/vault"
)

// Shared is what all tasks of one core use.
type Shared struct {
	Home     home.Home
	Config   *config.Store
	Journal  *journal.Journal
	Gate     *gate.Gate
	Isolates *isolate.Pool
	Accounts *vault.Accounts
	Browsers browser.Shared
	Marks    *marks.Store
	Ledger   guard.Ledger
	// Questions is nil if the core has no approver.
	Questions *ask.Queue
	// Changed is called after anything that Load reports has changed. It must not block.
	Changed func()
}

// ErrClosed is given to a caller that arrives while the core shuts down.
var ErrClosed = errors.New("the core is shutting down")

// Manager keeps a core's connections, and stops and resumes them.
type Manager struct {
	Shared
	stopped  atomic.Bool
	places   sync.Map   // of *guard.Places, by workspace
	live     sync.Map   // its keys are the tasks that are not yet over
	stopping sync.Mutex // orders stops and resumes

	mu          sync.Mutex
	connections map[*Connection]struct{}
	served      bool
	closed      bool
}

// NewManager returns a manager, which is stopped if the last one was.
func NewManager(shared Shared) *Manager {
	m := &Manager{Shared: shared, connections: map[*Connection]struct{}{}}
	_, err := os.Lstat(shared.Home.StopMarker())
	m.stopped.Store(!errors.Is(err, fs.ErrNotExist))
	return m
}

// Load is how much is going on.
type Load struct {
	Stopped     bool // everything is, until Resume
	Served      bool // a caller has connected at some time
	Connections int
	OneOff      int // connections that make one call and leave
	Tasks       int
	Calls       int
}

// Load returns the present load.
func (m *Manager) Load() Load {
	// A connection may be writing its hold to the disk, and new callers must not queue behind it.
	m.mu.Lock()
	served, connections := m.served, maps.Clone(m.connections)
	m.mu.Unlock()
	return m.load(served, connections)
}

func (m *Manager) load(served bool, connections map[*Connection]struct{}) Load {
	load := Load{Stopped: m.stopped.Load(), Served: served, Connections: len(connections)}
	for c := range connections {
		c.addTo(&load)
	}
	return load
}

// RefuseIf turns away every later connection if the load is quiet, and reports
// whether it did.
func (m *Manager) RefuseIf(quiet func(Load) bool) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = m.closed || quiet(m.load(m.served, m.connections))
	return m.closed
}

// Close ends every task, and returns once they are over.
func (m *Manager) Close() {
	m.RefuseIf(func(Load) bool { return true })
	m.each(func(c *Connection) { c.close(endShutdown) })
}

// each calls do for all connections at once, and waits for them all.
func (m *Manager) each(do func(*Connection)) {
	m.mu.Lock()
	connections := slices.Collect(maps.Keys(m.connections))
	m.mu.Unlock()
	var all sync.WaitGroup
	for _, c := range connections {
		all.Go(func() { do(c) })
	}
	all.Wait()
}

// Stop ends one task. Its connection needs the person's leave to start another.
func (m *Manager) Stop(id string) error {
	for key := range m.live.Range {
		if t := key.(*task); t.id == id && t.ctx.Err() == nil {
			t.connection.end(t, endStopped)
			<-t.over
			return nil
		}
	}
	return fault.New(fault.NotFound, "no task %.40q is running; `gatehouse tasks` lists them", id)
}

// StopEverything ends every task, and admits none until Resume, even after a
// restart. It returns the tasks that it ended. It has stopped them even if it
// returns an error.
func (m *Manager) StopEverything() ([]string, error) {
	m.stopping.Lock()
	defer m.stopping.Unlock()
	defer m.Changed()
	m.stopped.Store(true)
	// All are cut off before anything waits for a lock or the disk.
	ended, halted := []string{}, []*task{}
	for key := range m.live.Range {
		t := key.(*task)
		if t.ctx.Err() == nil {
			ended = append(ended, t.id)
		}
		t.cancel(endEverything.cause)
		halted = append(halted, t)
	}
	since := time.Now().UTC()
	for _, t := range halted {
		go t.connection.end(t, endEverything)
	}
	// The marker is empty, so that it can be made on a full disk.
	err := atomicfile.Write(m.Home.StopMarker(), nil)
	for _, t := range halted {
		<-t.over
	}
	slices.Sort(ended)
	m.Journal.Note("stop", map[string]any{"tasks": ended, "since": since})
	if err != nil {
		return ended, fmt.Errorf("everything is stopped, but only until Gatehouse restarts: %w", err)
	}
	return ended, nil
}

// Resume undoes every stop.
func (m *Manager) Resume() error {
	m.stopping.Lock()
	defer m.stopping.Unlock()
	if err := os.Remove(m.Home.StopMarker()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("resume: %w", err)
	}
	m.each((*Connection).release)
	_ = os.RemoveAll(m.holds()) // of callers that have not reconnected; one that stays is only asked about
	m.stopped.Store(false)
	m.Journal.Note("resume", struct{}{})
	m.Changed()
	return nil
}

// ResumeConfirmed is Resume for a caller that may not be the person: the
// approver, if there is one, must agree. It reports whether anything was stopped.
func (m *Manager) ResumeConfirmed(ctx context.Context) (bool, error) {
	var held atomic.Bool
	m.each(func(c *Connection) { held.CompareAndSwap(false, c.isHeld()) })
	if !held.Load() && !m.stopped.Load() {
		return false, nil
	}
	if m.Questions != nil {
		answer, err := m.Ask(ctx, guard.Question{
			Kind:    guard.KindResume,
			Summary: "Let agents work again",
			Reason:  "`gatehouse resume` was run on this computer",
		})
		if err != nil {
			return true, err
		}
		if answer.Choice != guard.Allow {
			return true, fault.New(fault.Rejected, "the person did not confirm it, so what was stopped stays stopped")
		}
	}
	return true, m.Resume()
}

// Ask puts a question that belongs to no task, and records it. The core must
// have an approver.
func (m *Manager) Ask(ctx context.Context, question guard.Question) (guard.Answer, error) {
	return askRecorded(ctx, m.Questions, question, m.Journal.Note)
}

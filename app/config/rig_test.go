package config

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
)

const patience = 20 * time.Second

var errNo = errors.New("the person said no")

type asked struct {
	Change
	withdrawn <-chan struct{}
	answer    chan error
}

// rig is a store with the workspace "p" in use, and a person who answers when told to.
type rig struct {
	*testing.T
	home      home.Home
	store     *Store
	w         *Workspace
	questions chan asked

	mu     sync.Mutex
	events []Event
}

func newRig(t *testing.T, policy string) *rig {
	r := &rig{T: t, home: newHome(t), questions: make(chan asked, 100)}
	write(t, r.home.Policy("p"), policy)
	write(t, r.home.Service("shop"), shopService)
	var err error
	r.store, err = Open(r.home, Options{Confirm: r.confirm, Loaded: r.record})
	must(t, err)
	t.Cleanup(r.store.Close)
	r.w, err = r.store.Workspace("p")
	must(t, err)
	return r
}

// confirm says yes to a question that is withdrawn, as a click may at that very moment.
func (r *rig) confirm(ctx context.Context, change Change) error {
	q := asked{change, ctx.Done(), make(chan error, 1)}
	r.questions <- q
	select {
	case err := <-q.answer:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (r *rig) record(event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, event)
}

func (r *rig) save(path, text string) {
	r.Helper()
	must(r, atomicfile.Write(path, []byte(text)))
	r.w.Refresh()
}

func (r *rig) savePolicy(text string) { r.save(r.home.Policy("p"), text) }

func (r *rig) question() asked {
	r.Helper()
	select {
	case q := <-r.questions:
		return q
	case <-time.After(patience):
		r.Fatal("no question came")
		return asked{}
	}
}

// want checks the hosts that are allowed, and the workspace's problem.
func (r *rig) want(hosts string, problem error) {
	r.Helper()
	if got, err := allowed(r.w.Rules()), r.w.Problem(); got != hosts || !errors.Is(err, problem) {
		r.Fatalf("allows %q with the problem %v; want %q with %v", got, err, hosts, problem)
	}
}

// wantOutcomes ends the store, and checks all that became of a file and that no question is unread.
func (r *rig) wantOutcomes(path string, want ...string) {
	r.Helper()
	r.store.Close()
	var got []string
	for _, event := range r.events {
		if event.File == path {
			got = append(got, event.Outcome)
		}
	}
	if !slices.Equal(got, want) || len(r.questions) > 0 {
		r.Fatalf("outcomes are %q, want %q; %d questions more were asked", got, want, len(r.questions))
	}
}

func (r *rig) answer(q asked, answer error) {
	r.Helper()
	q.answer <- answer
	<-q.withdrawn
	r.w.Refresh() // waits for the lock, which is held until the answer has taken effect
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// Refresh takes in what was saved, as each call of an agent's does.
func (w *Workspace) Refresh() { _, _ = w.store.Workspace(w.name) }

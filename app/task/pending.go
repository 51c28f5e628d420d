package task

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

// What one connection may leave with the core.
const (
	maxCalls     = 256      // running, or finished and not collected
	maxRests     = 16       // parts of results that were cut
	maxRestBytes = 64 << 20 // in all
)

// call is a call that may outlive the request that started it.
type call struct {
	id, key string
	ctx     context.Context
	cancel  context.CancelFunc

	done   chan struct{} // closed when result is set
	result tools.Result

	questions atomic.Int32 // that it waits on
	wrote     atomic.Bool  // a write of its own has been permitted
	// The connection's lock guards these.
	waiters int
	pending bool // its caller has been told its ID
}

func (k *call) finished() bool {
	select {
	case <-k.done:
		return true
	default:
		return false
	}
}

// asking marks the call as waiting for the person until done is called. The call may be nil.
func (k *call) asking() (done func()) {
	if k == nil {
		return func() {}
	}
	k.questions.Add(1)
	return func() { k.questions.Add(-1) }
}

// noteWrite marks a call, which may be nil, as one that must not be repeated by accident.
func (k *call) noteWrite() {
	if k != nil {
		k.wrote.Store(true)
	}
}

type callKey struct{}

func withCall(ctx context.Context, k *call) context.Context {
	return context.WithValue(ctx, callKey{}, k)
}

func callOf(ctx context.Context) *call {
	k, _ := ctx.Value(callKey{}).(*call)
	return k
}

// calls is a connection's unfinished business. The connection's lock guards it.
type calls struct {
	active int // requests being served, and calls running
	open   []*call
	rests  []rest // oldest first
}

type rest struct {
	id    string
	value json.RawMessage
}

// newID is random, so that an ID from before a restart cannot name another call.
func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:8]) }

func (c *calls) add(key string) (*call, error) {
	if len(c.open) >= maxCalls {
		return nil, fault.New(fault.Limit, "%d calls are running or pending already: collect their results with wait first", maxCalls)
	}
	k := &call{id: newID("p"), key: key, done: make(chan struct{})}
	k.ctx, k.cancel = context.WithCancel(withCall(context.Background(), k))
	c.open = append(c.open, k)
	return k, nil
}

// like returns the call that a new one with this key would repeat: one that is
// pending, uncollected, or held up by the person. Like calls that simply run
// side by side are taken to be meant.
func (c *calls) like(key string) *call {
	return c.find(func(k *call) bool { return k.key == key && (k.pending || k.questions.Load() > 0 && k.ctx.Err() == nil) })
}

// outdate is for when a task has ended or a stop is undone. A finished call
// that changed nothing can then still be waited for, but a like call runs anew.
func (c *calls) outdate() {
	for _, k := range c.open {
		if k.finished() && !k.wrote.Load() {
			k.key = ""
		}
	}
}

func (c *calls) byID(id string) *call {
	return c.find(func(k *call) bool { return k.id == id })
}

func (c *calls) find(match func(*call) bool) *call {
	if i := slices.IndexFunc(c.open, match); i >= 0 {
		return c.open[i]
	}
	return nil
}

func (c *calls) remove(k *call) {
	c.open = slices.DeleteFunc(c.open, func(other *call) bool { return other == k })
}

// keepRest stores what a cut left over, dropping the oldest to make room.
func (c *calls) keepRest(value json.RawMessage) string {
	size, keep := len(value), 0
	for _, older := range slices.Backward(c.rests) {
		if size += len(older.value); size > maxRestBytes || keep == maxRests-1 {
			break
		}
		keep++
	}
	id := newID("m")
	c.rests = append(slices.Delete(c.rests, 0, len(c.rests)-keep), rest{id, value})
	return id
}

func (c *calls) takeRest(id string) json.RawMessage {
	i := slices.IndexFunc(c.rests, func(r rest) bool { return r.id == id })
	if i < 0 {
		return nil
	}
	value := c.rests[i].value
	c.rests = slices.Delete(c.rests, i, i+1)
	return value
}

// forget drops what a caller that has gone idle left behind. Uncollected
// results stay: they are small, and they keep a late retry from running twice.
func (c *calls) forget() { c.rests = nil }

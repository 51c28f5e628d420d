package mcp

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// debts is the client's requests that have no reply yet.
type debts struct {
	mu    sync.Mutex
	byID  map[jsonrpc.ID]*debt
	quick sync.WaitGroup
}

type debt struct {
	replies   *replies
	quick     bool
	cancelled bool
}

// replies gathers the answers to one line, which go out as one line. Once the
// line's messages have been passed on, the lock of the debts guards it.
type replies struct {
	batch   bool
	missing int
	ready   [][]byte
}

// note takes in a message, and reports false if its ID is in use.
func (d *debts) note(r *replies, message jsonrpc.Message) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch request, ok := message.(*jsonrpc.Request); {
	case !ok:
	case !request.IsCall():
		if owed := d.byID[cancelledBy(request)]; owed != nil {
			owed.cancelled = true
		}
	case d.byID[request.ID] != nil:
		return false
	default:
		owed := &debt{replies: r, quick: request.Method != "tools/call" && request.Method != "subscriptions/listen"}
		if owed.quick {
			d.quick.Add(1)
		}
		if d.byID == nil {
			d.byID = map[jsonrpc.ID]*debt{}
		}
		d.byID[request.ID] = owed
		r.missing++
	}
	return true
}

// cancelledBy returns the request that a notification cancels, or the ID that none has.
func cancelledBy(notification *jsonrpc.Request) (id jsonrpc.ID) {
	var params sdk.CancelledParams
	if notification.Method == "notifications/cancelled" && json.Unmarshal(notification.Params, &params) == nil {
		id, _ = jsonrpc.MakeID(params.RequestID)
	}
	return id
}

// pay writes a reply once the rest of its line is there. A cancelled request
// gets none: the protocol forbids it, and clients report it as a fault.
func (d *debts) pay(id jsonrpc.ID, reply []byte, write func([]byte) error) error {
	d.mu.Lock()
	owed := d.byID[id]
	delete(d.byID, id)
	if owed == nil {
		d.mu.Unlock()
		return write(reply)
	}
	if !owed.cancelled {
		owed.replies.add(reply)
	}
	owed.replies.missing--
	line := owed.replies.line()
	d.mu.Unlock()
	if owed.quick {
		defer d.quick.Done()
	}
	return write(line)
}

func (r *replies) add(reply []byte) { r.ready = append(r.ready, reply) }

// line is nil while a reply is missing, and if there are none.
func (r *replies) line() []byte {
	switch {
	case r.missing > 0 || len(r.ready) == 0:
		return nil
	case r.batch:
		return slices.Concat([]byte("["), bytes.Join(r.ready, []byte(",")), []byte("]"))
	}
	return r.ready[0]
}

// awaitQuick waits a while for the replies to all but tool calls and subscriptions, whose caller has gone.
func (d *debts) awaitQuick(most time.Duration) {
	paid := make(chan struct{})
	go func() {
		d.quick.Wait()
		close(paid)
	}()
	select {
	case <-paid:
	case <-time.After(most):
	}
}

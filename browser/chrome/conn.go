// Package chrome starts a throwaway Chrome, and speaks the DevTools protocol to
// it over a pipe. There is never a debugging port, which any program could reach.
package chrome

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var (
	// ErrGone means that the browser has ended.
	ErrGone = errors.New("the browser has ended")
	// ErrDetached means that the page or frame that a command was for has gone.
	ErrDetached = errors.New("the page has closed or crashed")
)

// maxMessage bounds what a page can make the core hold, as with one huge log line.
const maxMessage = 128 << 20

// Conn is the connection to one browser. chromedp's own Browser drops the
// messages of the sessions that it did not attach itself, and the boundary must
// hold each new tab and frame before it runs, so sessions are routed here.
type Conn struct {
	pipe *chromedp.PipeConn
	gone chan struct{}

	mu       sync.Mutex
	lastID   int64
	waiting  map[int64]waiter
	handlers map[string][]func(Session, jsonv2.Value)
}

type waiter struct {
	session target.SessionID
	reply   chan *cdproto.Message // closed if the session goes first
}

func newConn(from io.ReadCloser, to io.WriteCloser) *Conn {
	c := &Conn{
		pipe: chromedp.NewPipeConn(&boundedReader{ReadCloser: from}, to), gone: make(chan struct{}),
		waiting: map[int64]waiter{}, handlers: map[string][]func(Session, jsonv2.Value){},
	}
	On(c, target.DetachedFromTarget, func(_ Session, event *target.EventDetachedFromTarget) { c.Abandon(event.SessionID) })
	go c.read()
	return c
}

// Gone is closed when the connection has ended, and no handler will run again.
func (c *Conn) Gone() <-chan struct{} { return c.gone }

// Session is where a command goes: the browser itself, a page, or a frame that
// has a process of its own.
type Session struct {
	conn *Conn
	ID   target.SessionID // empty for the browser
}

// Browser returns the session of the browser itself.
func (c *Conn) Browser() Session { return Session{conn: c} }

// Session returns the session of an attached target.
func (c *Conn) Session(id target.SessionID) Session { return Session{c, id} }

// On calls handle for every later event of that kind, from any session. Handlers
// run one at a time, in the order in which events and replies arrive. So one
// must not block or wait for a reply: it uses Send, or starts a goroutine.
func On[E any](c *Conn, event cdp.Event[E], handle func(Session, *E)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[event.Method] = append(c.handlers[event.Method], func(session Session, params jsonv2.Value) {
		// An event that cannot be read is dropped. A request then stays paused, which is safe.
		if decoded := new(E); len(params) == 0 || jsonv2.Unmarshal(params, decoded, chromedp.DefaultUnmarshalOptions) == nil {
			handle(session, decoded)
		}
	})
}

// Call sends a command and waits for its reply.
func Call[P, R any](ctx context.Context, s Session, command cdp.Command[P, R], params P) (R, error) {
	return Send(s, command, params)(ctx)
}

// Send sends a command, and returns a function that waits for its reply, which
// need not be called. Commands to one session are carried out in order, so
// several can be sent for the price of one wait.
func Send[P, R any](s Session, command cdp.Command[P, R], params P) func(context.Context) (R, error) {
	reply, err := s.send(command.Method, params)
	return func(ctx context.Context) (result R, _ error) {
		if err != nil {
			return result, err
		}
		select {
		case message, open := <-reply:
			switch {
			case !open:
				return result, ErrDetached
			case message.Error != nil:
				return result, fmt.Errorf("%s: %w", command.Method, message.Error)
			}
			return result, jsonv2.Unmarshal(message.Result, &result, chromedp.DefaultUnmarshalOptions)
		case <-s.conn.gone:
			return result, ErrGone
		case <-ctx.Done():
			return result, context.Cause(ctx)
		}
	}
}

func (s Session) send(method string, params any) (<-chan *cdproto.Message, error) {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return nil, err
	}
	c, reply := s.conn, make(chan *cdproto.Message, 1)
	c.mu.Lock()
	c.lastID++
	message := &cdproto.Message{ID: c.lastID, SessionID: s.ID, Method: cdproto.MethodType(method), Params: encoded}
	c.waiting[message.ID] = waiter{s.ID, reply}
	c.mu.Unlock()
	if c.pipe.Write(context.Background(), message) != nil {
		return nil, ErrGone
	}
	return reply, nil
}

// Abandon fails the commands that wait on a session, which Chrome will not answer.
func (c *Conn) Abandon(id target.SessionID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for number, w := range c.waiting {
		if w.session == id {
			close(w.reply)
			delete(c.waiting, number)
		}
	}
}

func (c *Conn) read() {
	defer close(c.gone)
	defer c.pipe.Close()
	for {
		message := new(cdproto.Message)
		if c.pipe.Read(context.Background(), message) != nil {
			return
		}
		c.mu.Lock()
		w, awaited := c.waiting[message.ID]
		delete(c.waiting, message.ID)
		handlers := c.handlers[string(message.Method)]
		c.mu.Unlock()
		if awaited {
			w.reply <- message
		}
		for _, handle := range handlers {
			handle(Session{c, message.SessionID}, message.Params)
		}
	}
}

// boundedReader fails once a message, which ends at a zero byte, is too long.
type boundedReader struct {
	io.ReadCloser
	length int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if end := bytes.LastIndexByte(p[:n], 0); end >= 0 {
		r.length = n - end - 1
	} else if r.length += n; r.length > maxMessage {
		return 0, fmt.Errorf("a message is longer than %d bytes", maxMessage)
	}
	return n, err
}

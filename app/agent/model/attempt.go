package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const (
	maxStreamBytes  = 64 << 20
	maxRefusalBytes = 64 << 10
	maxParts        = 1024 // calls and other blocks in one reply
)

// reader builds a reply from the events of one stream.
type reader interface {
	// event takes one event's data, and reports whether it was the last.
	event(data []byte) (last bool, err error)
	// reply is the answer, and whether it is whole.
	reply() (Reply, bool)
}

// attempt is one HTTP request. It stands between the SDK and the network, to see what was sent and to limit what is read.
type attempt struct {
	client   *client
	watchdog *time.Timer
	body     io.ReadCloser
	read     int64
	refused  *Error

	began, dialed, connected atomic.Bool
}

func (c *client) exchange(parent context.Context, body object, r reader) (Reply, *Error) {
	data, err := json.Marshal(body)
	if err != nil {
		return Reply{}, unsent(failure(Other, err.Error()))
	}
	timed, stop := context.WithTimeoutCause(parent, c.longest, fmt.Errorf("it passed the limit of %v", c.longest))
	defer stop()
	ctx, cancel := context.WithCancelCause(timed)
	defer cancel(nil)
	a := &attempt{client: c}
	a.watchdog = time.AfterFunc(c.silence, func() { cancel(fmt.Errorf("the server was silent for %v", c.silence)) })
	defer a.watchdog.Stop()

	res, err := c.format.post(ctx, a, data)
	if err == nil {
		defer res.Body.Close()
		var reply Reply
		if reply, err = readReply(res, r); err == nil {
			return reply, nil
		}
	}
	return Reply{}, a.explain(parent, context.Cause(ctx), err)
}

func readReply(res *http.Response, r reader) (Reply, error) {
	broke := errors.New("the stream ended early")
	for data, err := range events(res) {
		if err != nil {
			broke = err
			break
		}
		if data = bytes.TrimSpace(data); len(data) == 0 {
			continue
		}
		last, err := r.event(data)
		if err != nil {
			return Reply{}, err
		}
		if last {
			break
		}
	}
	if reply, whole := r.reply(); whole {
		return reply, nil
	}
	return Reply{}, broke
}

// explain names the failure; limit is the time limit that ended the attempt, if one did.
func (a *attempt) explain(parent context.Context, limit, err error) *Error {
	// A transport that reports neither step may have sent anything.
	free := !a.began.Load() || a.dialed.Load() && !a.connected.Load()
	if limit != nil {
		err = limit
	}
	e := failure(Cut, err.Error())
	switch {
	case parent.Err() != nil:
		e = failure(Canceled, parent.Err().Error())
		e.canceled = parent.Err()
		free = free || a.refused != nil && a.refused.Unbilled
	case a.refused != nil:
		return a.refused
	case errors.As(err, &e):
	case free:
		e = failure(Unreachable, err.Error())
	}
	e.Unbilled = free
	return e
}

// Do sends the SDK's request.
func (a *attempt) Do(req *http.Request) (*http.Response, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	a.began.Store(true)
	res, err := a.client.http.Do(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { a.dialed.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { a.connected.Store(true) },
	})))
	if err != nil {
		return nil, err
	}
	a.connected.Store(true)
	if res.StatusCode >= http.StatusMultipleChoices {
		defer res.Body.Close()
		body, _ := io.ReadAll(io.LimitReader(res.Body, maxRefusalBytes)) // the status is enough
		a.refused = refusal(res, body)
		return nil, a.refused
	}
	a.body, res.Body = res.Body, a
	return res, nil
}

// Read reads the stream within its limits.
func (a *attempt) Read(p []byte) (int, error) {
	if a.read > maxStreamBytes {
		return 0, fmt.Errorf("it passed the limit of %d MiB", maxStreamBytes>>20)
	}
	// Only the wait for the server is timed, not what the caller does with the text.
	a.watchdog.Reset(a.client.silence)
	defer a.watchdog.Stop()
	n, err := a.body.Read(p)
	a.read += int64(n)
	return n, err
}

// Close ends the stream.
func (a *attempt) Close() error { return a.body.Close() }

var errTooManyParts = fmt.Errorf("it passed the limit of %d calls and other parts", maxParts)

func decode(data []byte, event any) error {
	if err := json.Unmarshal(data, event); err != nil {
		return fmt.Errorf("an event cannot be read: %w", err)
	}
	return nil
}

package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"gatehouse/app/agent"
	"gatehouse/app/home"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

var (
	// ErrNoCore means that no core is running for the home.
	ErrNoCore = errors.New("no core is running")
	// ErrNotSent means that the core had gone before the request was made, so it
	// is safe to make again.
	ErrNotSent = errors.New("the core has ended")

	errCoreEnded = fault.New(fault.Stopped, "Gatehouse ended or restarted during this call. A request that was under way may or may not have arrived: check before you repeat a write")
)

// helloWait is how long a core that has accepted a connection may take to greet it.
const helloWait = 10 * time.Second

// Client is a connection to the core. It is safe for concurrent use.
type Client struct {
	*wire
	gone chan struct{} // closed when the core has hung up

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan response
	show    func(agent.Event) // while a message is being answered
}

// Dial joins the home's running core, or returns ErrNoCore. A client that will
// call tools gives options; any other gives nil.
func Dial(ctx context.Context, h home.Home, options *task.Options) (*Client, error) {
	conn, err := dial(ctx, h)
	if err != nil {
		return nil, err
	}
	c := &Client{wire: newWire(conn), gone: make(chan struct{}), waiting: map[uint64]chan response{}}
	go c.read()
	helloCtx, cancel := context.WithTimeout(ctx, helloWait)
	defer cancel()
	if _, err = c.exchange(helloCtx, request{Method: methodHello, Version: protocolVersion, Options: options}); err == nil {
		return c, nil
	}
	_ = conn.Close()
	switch {
	case errors.Is(err, errCoreEnded) || errors.Is(err, ErrNotSent):
		return nil, ErrNoCore
	case ctx.Err() == nil && helloCtx.Err() != nil:
		return nil, fmt.Errorf("the running Gatehouse did not answer within %s: quit it and start it again", helloWait)
	}
	return nil, err
}

// Close hangs up, which ends the client's task.
func (c *Client) Close() {
	_ = c.conn.Close()
	<-c.gone
}

func (c *Client) read() {
	defer close(c.gone)
	for {
		var r response
		if c.receive(&r) != nil {
			return
		}
		if r.Event != nil {
			c.tell(*r.Event)
			continue
		}
		c.mu.Lock()
		answer := c.waiting[r.ID]
		delete(c.waiting, r.ID)
		c.mu.Unlock()
		if answer != nil {
			answer <- r
		}
	}
}

func (c *Client) exchange(ctx context.Context, r request) (response, error) {
	answer := make(chan response, 1)
	c.mu.Lock()
	c.lastID++
	r.ID = c.lastID
	c.waiting[r.ID] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, r.ID)
	}()

	if err := c.sendRequest(r); err != nil {
		return response{}, err
	}
	var got response
	select {
	case got = <-answer:
	case <-ctx.Done():
		_ = c.send(request{ID: r.ID, Method: methodCancel}) // a core that has gone needs no telling
		return got, fault.Interrupted(ctx)
	case <-c.gone:
		select {
		case got = <-answer:
		default:
			return got, errCoreEnded
		}
	}
	if got.Error != nil {
		return got, got.Error
	}
	return got, nil
}

func (c *Client) sendRequest(r request) error {
	select {
	case <-c.gone:
		return ErrNotSent
	default:
	}
	err := c.send(r)
	switch {
	case errors.Is(err, errTooLong):
		return fault.From(err, fault.Limit)
	case err != nil:
		// The core acts only on whole lines, and this one did not all arrive.
		return ErrNotSent
	}
	return nil
}

// Tools lists the tools that the client's policy shows.
func (c *Client) Tools(ctx context.Context) ([]tools.Info, error) {
	got, err := c.exchange(ctx, request{Method: methodTools})
	return got.Tools, err
}

// AwaitTools returns once the client's policy shows other tools than those named.
func (c *Client) AwaitTools(ctx context.Context, known []string) error {
	_, err := c.exchange(ctx, request{Method: methodAwaitTools, Text: strings.Join(known, " ")})
	return err
}

// Standing is how a client's policy has served it.
type Standing struct {
	// Notice is set if the policy in force is not what the person may think.
	Notice string
	// Missing lists what the policy lacked when nobody could be asked.
	Missing []string
}

// Check returns the client's standing, or an error if its policy cannot be loaded.
func (c *Client) Check(ctx context.Context) (Standing, error) {
	got, err := c.exchange(ctx, request{Method: methodCheck})
	return Standing{got.Notice, got.Missing}, err
}

// Call runs a tool. The error is about reaching the core; the tool's own is in the result.
func (c *Client) Call(ctx context.Context, call task.Call) (tools.Result, error) {
	got, err := c.exchange(ctx, request{Method: methodCall, Call: &call})
	if err == nil && got.Result == nil {
		err = errors.New("the core sent no result")
	}
	if err != nil {
		return tools.Result{}, err
	}
	return *got.Result, nil
}

// Say gives the built-in agent a message, and returns once it has answered.
// Meanwhile show is told what it does, one event at a time.
func (c *Client) Say(ctx context.Context, text string, show func(agent.Event)) error {
	c.setShow(show)
	defer c.setShow(nil)
	_, err := c.exchange(ctx, request{Method: methodSay, Text: text})
	return err
}

func (c *Client) setShow(show func(agent.Event)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.show = show
}

func (c *Client) tell(event agent.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.show != nil {
		c.show(event)
	}
}

// Stop ends one task.
func (c *Client) Stop(ctx context.Context, id string) error {
	_, err := c.exchange(ctx, request{Method: methodStop, Name: id})
	return err
}

// StopEverything ends every task and admits no more. It returns those that it ended.
func (c *Client) StopEverything(ctx context.Context) ([]string, error) {
	got, err := c.exchange(ctx, request{Method: methodStopAll})
	return got.Tasks, err
}

// Resume undoes every stop, if the approver agrees. It reports whether there was one.
func (c *Client) Resume(ctx context.Context) (bool, error) {
	got, err := c.exchange(ctx, request{Method: methodResume})
	return got.Done, err
}

// ClearMarks clears a workspace's marks, if the approver agrees. It reports whether there were any.
func (c *Client) ClearMarks(ctx context.Context, workspace string) (bool, error) {
	got, err := c.exchange(ctx, request{Method: methodClearMarks, Name: workspace})
	return got.Done, err
}

// Yield asks the core to end so that another can start, and reports whether it will.
func (c *Client) Yield(ctx context.Context) (bool, error) {
	got, err := c.exchange(ctx, request{Method: methodYield})
	return got.Done, err
}

// CredentialChanged tells the home's core, if one is running, that a service
// was connected or disconnected.
func CredentialChanged(ctx context.Context, h home.Home, service string) error {
	client, err := Dial(ctx, h, nil)
	if errors.Is(err, ErrNoCore) {
		return nil
	}
	if err == nil {
		defer client.Close()
		_, err = client.exchange(ctx, request{Method: methodForget, Name: service})
	}
	if err != nil {
		return fmt.Errorf("the running Gatehouse may still hold the old credential, so restart it: %w", err)
	}
	return nil
}

package control

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"time"

	"gatehouse/app/agent"
	"gatehouse/app/home"
	"gatehouse/app/task"
	"gatehouse/internal/version"
	"gatehouse/sandbox/fault"
)

// Backend is what the socket gives access to.
type Backend struct {
	Tasks *task.Manager
	// Model opens the built-in agent's model.
	Model func(context.Context) (agent.Model, error)
	// Forget drops what the core remembers of a service's credential.
	Forget func(service string)
	// Yield ends the core so that another can start, and reports whether it will.
	Yield func() bool
	// Host describes the program that hosts the core.
	Host func() Host
	// Show opens the host's window, if it has one.
	Show func()
}

// Server serves the socket.
type Server struct {
	backend  Backend
	listener net.Listener
	ctx      context.Context
	stop     context.CancelFunc
	serving  sync.WaitGroup
}

// Listen opens the home's socket. The caller must hold the home's lock.
func Listen(h home.Home, backend Backend) (*Server, error) {
	listener, err := listen(h)
	if err != nil {
		return nil, err
	}
	s := &Server{backend: backend, listener: listener}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.serving.Go(s.accept)
	return s, nil
}

// Close ends every connection, once the responses under way have been sent.
func (s *Server) Close() {
	s.stop()
	_ = s.listener.Close()
	s.serving.Wait()
}

func (s *Server) accept() {
	for s.ctx.Err() == nil {
		conn, err := s.listener.Accept()
		if err == nil {
			s.serving.Go(func() { s.serve(conn) })
			continue
		}
		// Out of file handles, most likely, which passes.
		select {
		case <-s.ctx.Done():
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// peer is one client of the socket.
type peer struct {
	*wire
	backend      Backend
	connection   *task.Connection // nil unless it came to call tools
	conversation *agent.Conversation
	handling     sync.WaitGroup

	mu      sync.Mutex
	cancels map[uint64]context.CancelFunc
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	})()
	p := &peer{wire: newWire(conn), backend: s.backend, cancels: map[uint64]context.CancelFunc{}}
	if !p.greet() {
		return
	}
	ctx, hangUp := context.WithCancel(context.Background())
	for {
		var r request
		if p.receive(&r) != nil {
			break
		}
		p.dispatch(ctx, r)
	}
	hangUp()
	if p.connection != nil {
		p.connection.Close()
	}
	p.handling.Wait()
}

// greet answers the hello, and reports whether the client may go on.
func (p *peer) greet() bool {
	var hello request
	if p.receive(&hello) != nil {
		return false
	}
	var err error
	switch {
	case hello.Method != methodHello || hello.Version != protocolVersion:
		err = fault.New(fault.Invalid, "the running Gatehouse (%s) is of another version than this program: quit it and start it again", version.Version)
	case hello.Options != nil:
		p.connection, err = p.backend.Tasks.Connect(*hello.Options)
		p.conversation = agent.New(p.connection, p.backend.Model)
	}
	if errors.Is(err, task.ErrClosed) {
		return false // to the client, this core is gone already
	}
	p.respond(hello.ID, response{}, err)
	return err == nil
}

func (p *peer) dispatch(ctx context.Context, r request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.cancels[r.ID]; cancel != nil || r.Method == methodCancel {
		if cancel != nil {
			cancel()
		}
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	p.cancels[r.ID] = cancel
	p.handling.Go(func() {
		answer, err := p.handle(ctx, r)
		p.mu.Lock()
		delete(p.cancels, r.ID)
		p.mu.Unlock()
		cancel()
		p.respond(r.ID, answer, err)
	})
}

func (p *peer) respond(id uint64, answer response, err error) {
	answer.ID = id
	if err != nil {
		answer.Error = fault.From(err, fault.Invalid)
	}
	// Any other failure is a client that has gone, which the reading loop notices.
	if err := p.send(answer); errors.Is(err, errTooLong) {
		_ = p.send(response{ID: id, Error: fault.New(fault.Limit, "the result is too large: %v", err)})
	}
}

func (p *peer) handle(ctx context.Context, r request) (answer response, err error) {
	switch r.Method {
	case methodStop:
		err = p.backend.Tasks.Stop(r.Name)
	case methodStopAll:
		answer.Tasks, err = p.backend.Tasks.StopEverything()
	case methodResume:
		answer.Done, err = p.backend.Tasks.ResumeConfirmed(ctx)
	case methodClearMarks:
		answer.Done, err = p.backend.Tasks.ClearMarksConfirmed(ctx, r.Name)
	case methodForget:
		p.backend.Forget(r.Name)
	case methodYield:
		answer.Done = p.backend.Yield()
	case methodHost:
		answer.Host = p.backend.Host()
	case methodShow:
		p.backend.Show()
	default:
		return p.handleTask(ctx, r)
	}
	return answer, err
}

func (p *peer) handleTask(ctx context.Context, r request) (answer response, err error) {
	switch c := p.connection; {
	case c != nil && r.Method == methodTools:
		answer.Tools = c.Tools()
	case c != nil && r.Method == methodAwaitTools:
		c.AwaitTools(ctx, strings.Fields(r.Text))
	case c != nil && r.Method == methodSay:
		err = p.say(ctx, r)
	case c != nil && r.Method == methodCheck:
		answer.Notice, err = c.Check()
		answer.Missing = c.MissingRules()
	case c != nil && r.Method == methodCall && r.Call != nil:
		answer.Result = new(c.Call(ctx, *r.Call))
	default:
		err = fault.New(fault.Invalid, "the socket has no call %.40q here", r.Method)
	}
	return answer, err
}

// say passes a message to the built-in agent. Its events are sent from here, so
// that a client that has stopped reading cannot keep the task from being stopped.
func (p *peer) say(ctx context.Context, r request) error {
	events, done := make(chan agent.Event), make(chan error, 1)
	go func() {
		done <- p.conversation.Say(ctx, r.Text, func(ctx context.Context, event agent.Event) {
			select {
			case events <- event:
			case <-ctx.Done():
			}
		})
	}()
	for {
		select {
		case event := <-events:
			p.respond(r.ID, response{Event: &event}, nil)
		case err := <-done:
			return err
		}
	}
}

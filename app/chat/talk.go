package chat

import (
	"context"
	"path/filepath"
	"sync"

	"gatehouse/app/agent"
	"gatehouse/app/task"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

// talk is one conversation, which is one task.
type talk struct {
	*task.Connection
	chat         *Chat
	conversation *agent.Conversation
	stop         context.CancelCauseFunc // the chat's lock guards it
	closed       chan struct{}
	close        func()
}

// begin opens a conversation. The caller holds the lock.
func (c *Chat) begin() (*talk, error) {
	connection, err := c.parts.Tasks.Connect(task.Options{Policy: c.state.Policy, Folder: c.state.Folder, OneOff: true, ForModel: true})
	if err != nil {
		return nil, err
	}
	t := &talk{Connection: connection, chat: c, closed: make(chan struct{})}
	t.conversation = agent.New(t, c.parts.Model)
	t.close = sync.OnceFunc(func() {
		close(t.closed)
		connection.Close()
	})
	return t, nil
}

// change changes the state, unless another conversation has taken this one's place.
func (t *talk) change(do func(*State)) {
	t.chat.mu.Lock()
	defer t.chat.unlock()
	if t.chat.talk == t {
		do(&t.chat.state)
	}
}

// Within learns which task the agent works in.
func (t *talk) Within(ctx context.Context, client string, do func(context.Context, *guard.Guard) error) error {
	return t.Connection.Within(ctx, client, func(ctx context.Context, taskGuard *guard.Guard) error {
		t.change(func(s *State) {
			if s.Task == "" {
				s.Task = taskGuard.Budget.Payer.Task
				go t.watch(s.Task)
			}
		})
		t.measure(taskGuard.Budget.Payer.Task)
		return do(ctx, taskGuard)
	})
}

// watch ends the conversation with its task, which may be stopped between two messages.
func (t *talk) watch(id string) {
	changed, stop := t.chat.parts.Changes()
	defer stop()
	for t.running(id) {
		select {
		case <-changed:
		case <-t.closed:
			return
		}
	}
	t.close()
	t.change(func(s *State) { s.Ended = true })
}

func (t *talk) running(id string) bool {
	_, err := t.chat.parts.Tasks.Guard(id)
	return err == nil
}

func (t *talk) measure(id string) {
	if taskGuard, err := t.chat.parts.Tasks.Guard(id); err == nil {
		if meters, err := taskGuard.Meters(); err == nil {
			t.change(func(s *State) { s.Cost = meters.Task })
		}
	}
}

func (t *talk) task() (id string) {
	t.change(func(s *State) { id = s.Task })
	return id
}

func (t *talk) answer(ctx context.Context, message string) {
	if notice, _ := t.Check(); notice != "" { // Say reports a policy that cannot be loaded
		t.change(func(s *State) { s.take(agent.Event{Type: agent.EventNotice, Text: notice}) })
	}
	err := t.conversation.Say(ctx, message, func(_ context.Context, event agent.Event) {
		if event.Type == agent.EventCost {
			t.measure(t.task())
		}
		t.change(func(s *State) { s.take(event) })
	})
	id := t.task()
	if id == "" {
		t.close()
	}
	t.chat.CountFiles()
	t.change(func(s *State) {
		s.Busy, s.Question = false, ""
		if fault.Is(err, fault.Stopped) && id != "" {
			s.Entries = append(s.Entries, Entry{Kind: Interruption})
		} else if err != nil {
			s.Entries = append(s.Entries, Entry{Kind: Failure, Problem: Explain(err)})
		}
		// With no task nothing has begun, and another policy may be what is needed.
		if id == "" {
			s.Begun, t.chat.talk = false, nil
		}
	})
}

// CountFiles brings State.Files up to date.
func (c *Chat) CountFiles() {
	state, _ := c.State()
	if state.Task == "" {
		return
	}
	count := len(files.Reopen(files.Config{Dir: filepath.Join(c.parts.Tasks.Home.Tasks(), state.Task)}, "").Unexported())
	c.mu.Lock()
	defer c.unlock()
	if c.state.Task == state.Task {
		c.state.Files = count
	}
}

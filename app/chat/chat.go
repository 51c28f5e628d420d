// Package chat keeps the window's conversation with the built-in agent, and turns what
// the model writes into text that is safe to draw. The socket cannot reach it.
package chat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"gatehouse/app/agent"
	"gatehouse/app/config"
	"gatehouse/app/kept"
	"gatehouse/app/task"
	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

// maxMessage is the most bytes in one message. More belongs in a file.
const maxMessage = 100_000

// Parts is what a chat needs of the core.
type Parts struct {
	Tasks *task.Manager
	Model func(context.Context) (agent.Model, error)
	// Changes signals after a task may have ended.
	Changes func() (changed <-chan struct{}, stop func())
}

// State is all that there is to show.
type State struct {
	Policy, Folder string
	Entries        []Entry
	// Begun fixes the policy and the folder.
	Begun bool
	Busy  bool
	// Ended is set once the task was stopped from elsewhere. Only a new conversation can follow.
	Ended bool
	// Question is what the person is being asked, in another window.
	Question string
	Task     string
	Cost     guard.Meter
	// Files counts what the agent made and nobody has exported.
	Files int
}

// Spent is the cost as it is shown: rounded up, to a cent once it has passed ten.
func (s State) Spent() policies.Money {
	step := policies.Dollar / 1000
	if s.Cost.Spent > policies.Dollar/10 {
		step = policies.Dollar / 100
	}
	return (s.Cost.Spent + step - 1) / step * step
}

// Chat holds one conversation at a time. It is safe for concurrent use.
type Chat struct {
	parts Parts

	mu      sync.Mutex
	state   State
	draft   string
	talk    *talk // nil until a message is sent
	changed chan struct{}
}

// New returns a chat in which nothing has been said.
func New(parts Parts) *Chat {
	return &Chat{parts: parts, state: State{Policy: config.DefaultWorkspace}, changed: make(chan struct{})}
}

// State returns the present state, and a channel that is closed at the next change.
func (c *Chat) State() (State, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.state
	state.Entries = slices.Clone(state.Entries)
	return state, c.changed
}

// unlock ends a change.
func (c *Chat) unlock() {
	close(c.changed)
	c.changed = make(chan struct{})
	c.mu.Unlock()
}

// Model returns the model's name, or why it cannot be used. It may wait for the keychain.
func (c *Chat) Model(ctx context.Context) (string, error) {
	opened, err := c.parts.Model(ctx)
	return opened.Name, err
}

// Draft returns what was typed and not sent.
func (c *Chat) Draft() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.draft
}

// SetDraft keeps what is being typed, for when the screen is left.
func (c *Chat) SetDraft(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.draft = text
}

// SetPolicy chooses the next conversation's policy.
func (c *Chat) SetPolicy(name string) error { return c.choose(&c.state.Policy, name) }

// SetFolder chooses what the next conversation may read. With "", that is the policy's own folder, if it has one.
func (c *Chat) SetFolder(path string) (err error) {
	dir := ""
	if path != "" {
		if dir, err = files.CheckInput(path, kept.Own(c.parts.Tasks.Home)); err != nil {
			return errors.New(path + "\n\n" + Explain(err).Detail + " " + say.Text("Choose a folder that holds only this job's files."))
		}
	}
	return c.choose(&c.state.Folder, dir)
}

func (c *Chat) choose(field *string, value string) error {
	c.mu.Lock()
	defer c.unlock()
	if c.state.Begun && *field != value {
		return errors.New(say.Text("A conversation keeps its folder and its policy. Start a new one to change them."))
	}
	*field = value
	return nil
}

// Send gives the agent a message, and returns at once. With an error, the message was not taken.
func (c *Chat) Send(message string) error {
	c.mu.Lock()
	defer c.unlock()
	switch message = strings.TrimSpace(message); {
	case message == "":
		return nil
	case len(message) > maxMessage:
		return errors.New(say.Text("A message may have up to %d kB. Put longer text in a file, and choose its folder.", maxMessage/1000))
	case c.state.Busy:
		return errors.New(say.Text("The agent is still working on your last message."))
	case c.state.Ended:
		return errors.New(say.Text("This conversation was stopped, and cannot go on."))
	}
	if c.talk == nil {
		begun, err := c.begin()
		if err != nil {
			return errors.New(Explain(err).Detail)
		}
		c.talk = begun
	}
	c.state.Begun, c.state.Busy, c.draft = true, true, ""
	c.state.Entries = append(c.state.Entries, Entry{Kind: Message, Text: message})
	var ctx context.Context
	ctx, c.talk.stop = context.WithCancelCause(context.Background())
	go c.talk.answer(ctx, message)
	return nil
}

var errStopped = fault.New(fault.Stopped, "you stopped the answer")

// Stop ends the answer that is under way. The conversation can go on.
func (c *Chat) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.talk != nil {
		c.talk.stop(errStopped)
	}
}

// Reset ends the conversation and its task, and makes room for the next. The files that it made are kept.
func (c *Chat) Reset() {
	c.mu.Lock()
	old := c.talk
	c.talk, c.state = nil, State{Policy: c.state.Policy, Folder: c.state.Folder}
	c.unlock()
	if old != nil {
		old.close()
	}
}

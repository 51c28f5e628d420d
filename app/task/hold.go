package task

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// hold is what stands between a stopped task and the connection's next one.
type hold int

const (
	free     hold = iota
	mustAsk       // the next call asks whether to resume
	declined      // the person is not asked again
)

// maxWithdrawn is how many questions in a row a caller may put and take back.
// Each is a dialog, gone too soon for the person to refuse it.
const maxWithdrawn = 12

var (
	errHeld      = fault.New(fault.Stopped, "your last task was stopped, and the person has not let you go on. They can with `gatehouse resume`")
	endPestering = ending{outcome: "stopped", hold: declined, cause: fault.New(fault.Stopped,
		"this task has put %d questions to the person and withdrawn them all, so it was stopped. They can let you go on with `gatehouse resume`", maxWithdrawn)}
)

// holds is the folder with a marker for each held caller, so that a stop
// outlasts the core that it was made in.
func (m *Manager) holds() string { return filepath.Join(m.Home.Run(), "held") }

// setHold changes the hold. The caller holds the lock. If the marker cannot be
// written, the hold still lasts as long as this core does.
func (c *Connection) setHold(h hold) {
	if was := c.hold; c.options.Caller != "" && (was == free) != (h == free) {
		if marker := filepath.Join(c.manager.holds(), c.options.Caller); h == free {
			_ = os.Remove(marker)
		} else if os.MkdirAll(c.manager.holds(), 0o700) == nil {
			_ = os.WriteFile(marker, nil, 0o600)
		}
	}
	c.hold = h
}

// recallHold picks up a hold that an earlier core put on this caller.
func (c *Connection) recallHold() {
	if _, err := os.Stat(filepath.Join(c.manager.holds(), c.options.Caller)); err == nil && c.options.Caller != "" {
		c.hold = mustAsk
	}
}

func (c *Connection) isHeld() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hold != free
}

// release lets the connection start a task without asking.
func (c *Connection) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setHold(free)
	c.withdrawn = 0
	c.calls.outdate()
	c.withdraw()
}

// pestering notes how a question ended, and reports whether the caller has
// withdrawn too many. The caller holds the lock.
func (c *Connection) pestering(err error) bool {
	if c.withdrawn++; !fault.Is(err, fault.Stopped) {
		c.withdrawn = 0
	}
	return c.withdrawn >= maxWithdrawn
}

// askToResume returns nil if the connection may start a task, for a call that was made at that time.
func (c *Connection) askToResume(ctx context.Context, client string, made time.Time) error {
	askCtx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	question := guard.Question{
		Kind: guard.KindResume, Client: client, Workspace: c.options.Policy,
		Summary: "Let this agent work again", Reason: "its last task was stopped, and it has made a new call",
		Signs: c.lookout.Pending(nil),
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.hold == free:
		return nil
	case c.manager.stopped.Load():
		return endEverything.cause
	case c.hold == declined || c.closed != nil || made.Before(c.unanswered) || c.nobodyToAsk() != nil:
		return errHeld
	case c.previous != nil:
		question.Task = c.previous.id
	}

	c.withdraw = withdraw
	c.mu.Unlock()
	done := callOf(ctx).asking()
	answer, err := c.manager.Ask(askCtx, question)
	done()
	c.mu.Lock()

	switch pestering := c.pestering(err); {
	case c.hold == free: // resumed by other means meanwhile
		return nil
	case fault.Is(err, fault.Unanswered):
		c.unanswered = time.Now()
		return err
	case err != nil && !pestering:
		return err
	case answer.Choice != guard.Allow:
		c.setHold(declined)
		return errHeld
	}
	c.setHold(free)
	return nil
}

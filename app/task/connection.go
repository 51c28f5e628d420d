package task

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/app/marks"
	"gatehouse/app/skills"
	"gatehouse/app/tools"
	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// Options say who a connection's caller is.
type Options struct {
	Policy string `json:"policy"`
	// Caller is a random name by which the next core knows a caller that reconnects.
	Caller string `json:"caller,omitempty"`
	// OneOff is for a command, which waits as long as it takes and remembers
	// nothing afterwards: no call turns pending, and no result is cut.
	OneOff bool `json:"one_off,omitempty"`
	// ForModel is set beside OneOff if a model reads the results, which are then cut.
	ForModel bool `json:"for_model,omitempty"`
	// Unattended makes each question a denial at once.
	Unattended bool `json:"unattended,omitempty"`
	// Folder is an absolute path that stands in place of the policy's files.input.
	Folder string `json:"folder,omitempty"`
	// Skill stands in place of the file of its name. No caller of the socket can set it.
	Skill *skills.Skill `json:"-"`
}

// Connection is one caller. It is safe for concurrent use.
type Connection struct {
	manager *Manager
	options Options
	// purse names the allowance in the ledger.
	purse string
	// starting admits one call at a time to the question of whether a task may start.
	starting   chan struct{}
	opening    sync.WaitGroup // counts a task whose first row is being written
	lookout    guard.Lookout
	onQuestion atomic.Pointer[func(summary string)]

	mu         sync.Mutex
	task       *task
	previous   *task // may still be winding up
	allowance  *guard.Allowance
	hold       hold
	withdraw   context.CancelFunc // withdraws the question that a hold raised
	withdrawn  int                // questions in a row that the caller took back
	unanswered time.Time          // when a question about the hold last timed out
	ownMarks   marks.Set          // of a one-off caller
	calls      calls
	idle       *time.Timer
	closed     *ending // nil while it is open
}

// Connect admits a caller.
func (m *Manager) Connect(options Options) (*Connection, error) {
	if err := home.CheckName("policy", options.Policy); err != nil {
		return nil, fault.From(err, fault.Invalid)
	}
	if options.Caller != "" && home.CheckName("caller", options.Caller) != nil {
		return nil, fault.New(fault.Invalid, "the caller's name is not valid")
	}
	c := &Connection{manager: m, options: options, starting: make(chan struct{}, 1), allowance: guard.NewAllowance(), withdraw: func() {}}
	c.purse = purseOf(options)
	c.recallHold()
	defer m.Changed()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil, ErrClosed
	}
	m.connections[c], m.served = struct{}{}, true
	return c, nil
}

// Close ends the connection's task, and returns once it is over.
func (c *Connection) Close() { c.close(endClosed) }

func (c *Connection) close(why ending) {
	c.mu.Lock()
	c.closed = cmp.Or(c.closed, &why)
	c.cancelIdle()
	c.withdraw()
	c.endLocked(c.task, why)
	c.mu.Unlock()
	// A task that was starting meanwhile has been turned away, and needs its last row.
	c.opening.Wait()
	c.awaitPrevious()

	m := c.manager
	m.mu.Lock()
	delete(m.connections, c)
	m.mu.Unlock()
	m.Changed()
}

// Tools returns the tools that the policy shows. If no policy can be loaded it
// returns them all, so that a call can tell the agent why.
func (c *Connection) Tools() []tools.Info {
	workspace, err := c.workspace()
	if err != nil {
		return tools.List(policies.EmptyPolicy())
	}
	return tools.List(workspace.Rules().Policy)
}

// Check returns what is amiss with the connection's policy: an error if none
// can be loaded, or a notice if the one in force is not what the person may think.
func (c *Connection) Check() (notice string, err error) {
	workspace, err := c.workspace()
	if err != nil {
		return "", err
	}
	return c.notice(workspace), nil
}

func (c *Connection) notice(workspace *config.Workspace) string {
	if team := c.manager.Config.Team(); team.Hash == "" && team.Problem != "" {
		return team.Notice()
	}
	if problem := workspace.Problem(); problem != nil {
		return fmt.Sprintf("the last good policy is in force, not the latest edit: %v", problem)
	}
	if workspace.Rules().Policy.Hash == "" {
		return fmt.Sprintf("there is no policy file %s, so no request is allowed", c.manager.Home.Policy(c.options.Policy))
	}
	return ""
}

// MissingRules lists what the policy lacked, for each time that nobody could be asked.
func (c *Connection) MissingRules() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.allowance.MissingRules()
}

// workspace returns the connection's workspace, with any edit that was just saved.
func (c *Connection) workspace() (*config.Workspace, error) {
	return c.manager.Config.Workspace(c.options.Policy)
}

func (c *Connection) current() *task {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.task
}

func (c *Connection) addTo(load *Load) {
	c.mu.Lock()
	defer c.mu.Unlock()
	load.Calls += c.calls.active
	if c.task != nil {
		load.Tasks++
	}
	if c.options.OneOff {
		load.OneOff++
	}
}

// enter returns the connection's task, started if need be, with one more call
// counted as running in it.
func (c *Connection) enter(ctx context.Context, workspace *config.Workspace, client string) (*task, error) {
	if t := c.current(); t != nil && c.join(t) {
		return t, nil
	}
	made := time.Now()
	select {
	case c.starting <- struct{}{}:
		defer func() { <-c.starting }()
	case <-ctx.Done():
		return nil, fault.Interrupted(ctx)
	}
	for {
		t := c.current()
		if t == nil && ctx.Err() != nil {
			// The caller may be a call of the task that has just ended, and is waited for.
			return nil, fault.Interrupted(ctx)
		} else if t == nil {
			client = plain.Line(plain.Clip(client, 60))
			if err := c.askToResume(ctx, client, made); err != nil {
				return nil, err
			}
			c.awaitPrevious()
			var err error
			if t, err = c.start(workspace, client); err != nil {
				return nil, err
			}
		}
		if t != nil && c.join(t) {
			return t, nil
		}
	}
}

// join counts one more call in t, unless t has ended.
func (c *Connection) join(t *task) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.ctx.Err() != nil {
		c.endLocked(t, endEverything)
	}
	if c.task == t {
		t.running.Add(1)
	}
	return c.task == t
}

// start begins a task. It returns neither a task nor an error if the person
// must be asked first.
func (c *Connection) start(workspace *config.Workspace, client string) (*task, error) {
	defer c.manager.Changed()
	allowance, err := c.open()
	if allowance == nil {
		return nil, err
	}
	defer c.opening.Done()
	t, err := newTask(c, workspace, client, allowance)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.task = t
	// A stop that came while the journal was written has either found the task, or is seen here.
	c.manager.live.Store(t, nil)
	why := c.closed
	if c.manager.stopped.Load() {
		why = &endEverything
	}
	if why != nil {
		c.endLocked(t, *why)
		return nil, why.cause
	}
	return t, nil
}

// open returns the allowance of the next task, and counts that as opening, if one may start.
func (c *Connection) open() (*guard.Allowance, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed != nil:
		return nil, endClosed.cause
	case c.manager.stopped.Load():
		return nil, endEverything.cause
	case c.hold != free:
		return nil, nil
	}
	c.opening.Add(1)
	return c.allowance, nil
}

// end ends t, if it is still the connection's task. It does not wait, so one
// of the task's own calls may use it.
func (c *Connection) end(t *task, why ending) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endLocked(t, why)
}

func (c *Connection) endLocked(t *task, why ending) {
	if t == nil || c.task != t {
		return
	}
	if t.ctx.Err() != nil { // only a stop of everything cancels a task before it is ended
		why.outcome = endEverything.outcome
	}
	t.cancel(why.cause)
	c.task, c.previous = nil, t
	c.setHold(max(c.hold, why.hold))
	c.calls.outdate()
	go t.windUp(why)
}

func (c *Connection) awaitPrevious() {
	c.mu.Lock()
	previous := c.previous
	c.mu.Unlock()
	if previous != nil {
		<-previous.over
	}
}

// restartIdle starts the wait after which a connection that makes no call
// loses its task and has its limits refilled. The caller holds the lock.
func (c *Connection) restartIdle(after time.Duration) {
	c.cancelIdle()
	// A conversation keeps its task, and so its files, however long the person takes to read.
	if c.closed != nil || c.options.ForModel {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(after, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.idle != timer {
			return
		}
		c.endLocked(c.task, endIdle)
		c.allowance = guard.NewAllowance()
		c.lookout.Rest()
		_ = c.manager.Ledger.Refill(c.purse) // if it fails, what was spent still counts
		c.hold, c.withdrawn = min(c.hold, mustAsk), 0
		c.calls.forget()
	})
	c.idle = timer
}

func (c *Connection) cancelIdle() {
	if c.idle != nil {
		c.idle.Stop()
		c.idle = nil
	}
}

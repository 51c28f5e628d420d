package task

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"gatehouse/app/config"
	"gatehouse/app/journal"
	"gatehouse/app/kept"
	"gatehouse/app/skills"
	"gatehouse/app/tools"
	"gatehouse/browser"
	"gatehouse/browser/secrets"
	"gatehouse/internal/plain"
	"gatehouse/internal/version"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

// ending is one of the ways in which a task ends.
type ending struct {
	outcome string       // for the journal
	cause   *fault.Error // for the calls that were running
	hold    hold         // what stands before the next task
}

var (
	endAsked      = ending{outcome: "ended", cause: fault.New(fault.Stopped, "the task was ended by task_end")}
	endIdle       = ending{outcome: "idle", cause: fault.New(fault.Stopped, "the task ended after limits.idle")}
	endClosed     = ending{outcome: "ended", cause: fault.New(fault.Stopped, "the connection has closed")}
	endShutdown   = ending{outcome: "shutdown", cause: fault.New(fault.Stopped, "Gatehouse is shutting down; a request that was under way may or may not have arrived")}
	endStopped    = ending{outcome: "stopped", hold: mustAsk, cause: fault.New(fault.Stopped, "the person stopped this task. Do not go on until they tell you to")}
	endEverything = ending{outcome: "stopped", cause: fault.New(fault.Stopped,
		"the person has stopped everything. Nothing runs until they resume it, from the tray or with `gatehouse resume`")}
)

// task is a run of calls that share one journal, one guard and their workers.
type task struct {
	id, client string
	started    time.Time
	connection *Connection
	record     *journal.Task
	env        *tools.Env

	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup
	numbers atomic.Int64 // of calls, to pair their rows
	asked   atomic.Int64 // questions
	secrets secrets.Set  // that its browser holds

	over    chan struct{} // closed when summary is set and all is released
	summary summary
}

// summary is what task_end returns, and the task's last row holds.
type summary struct {
	Destroyed []string    `json:"destroyed"`
	Kept      []string    `json:"kept"`
	Usage     guard.Usage `json:"usage"`
}

// newTask starts a task. It waits for the disk, so the caller must not hold the connection's lock.
func newTask(c *Connection, workspace *config.Workspace, client string, allowance *guard.Allowance) (*task, error) {
	m, name := c.manager, c.options.Policy
	read, err := c.marks()
	if err != nil {
		return nil, err
	}
	team := m.Config.Team()
	record, err := m.Journal.Begin(journal.TaskInfo{
		Workspace: name, Client: client, Version: version.Version, PolicyHash: workspace.Rules().Policy.Hash,
		TeamHash: team.Hash, TeamSerial: team.Serial,
	})
	if err != nil {
		return nil, fault.New(fault.Limit, "no task can start, because the journal cannot be written (%v). Ask the person to free some disk space", err)
	}
	t := &task{id: record.ID(), client: client, started: time.Now(), connection: c, record: record, over: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancelCause(context.Background())
	taskGuard := guard.New(guard.Config{
		Rules: workspace.Rules, Recorder: record, Approver: t, Allowance: allowance,
		Mask: t.mask, Remember: workspace.Allow, Marks: read, Share: workspace.Share,
		Writing: func(ctx context.Context) { callOf(ctx).noteWrite() },
		Wrote:   noteWritten,
		Budget:  c.budget(t.id),
		Lookout: &c.lookout, Places: m.placesOf(name),
	})
	enterInherited(taskGuard)
	space := files.Open(files.Config{Dir: filepath.Join(m.Home.Tasks(), t.id), Guard: taskGuard, Folder: c.options.Folder, Own: kept.Own(m.Home)})
	shared := m.Browsers
	shared.CanShow = shared.CanShow && c.nobodyToAsk() == nil
	t.env = &tools.Env{
		Workspace: name,
		Guard:     taskGuard,
		Gate:      m.Gate.NewSession(taskGuard),
		Isolates:  m.Isolates.NewGroup(),
		Skills:    skills.Open(m.Home, name),
		Skill:     c.options.Skill,
		Files:     space,
		Browser: browser.New(browser.Config{
			Shared: shared, Context: t.ctx, Guard: taskGuard, Files: space, Secrets: &t.secrets, Asked: t.asked.Load,
		}),
		Connected: m.Accounts.Connected,
		Notice:    func() string { return c.notice(workspace) },
		Find:      func(name string) (*tools.Tool, error) { return tools.FindForScript(workspace.Rules().Policy, name) },
		Call: func(ctx context.Context, tool *tools.Tool, args json.RawMessage) tools.Result {
			t.running.Add(1)
			return t.run(ctx, checkedCall{name: tool.Name, tool: tool, args: args})
		},
	}
	go t.followEdits()
	return t, nil
}

// windUp releases all that a cancelled task holds, and seals its journal.
func (t *task) windUp(why ending) {
	// The processes go first, since the rest waits for calls and for the disk.
	t.env.Browser.Kill()
	t.env.Isolates.Close()
	t.running.Wait()
	hadBrowser := t.env.Browser.Close()
	keptFiles := t.env.Files.Close()
	t.env.Gate.Close()
	t.env.Guard.Close()
	t.summary = summary{
		Destroyed: []string{"the script workers and their memory", `what was allowed "for this task"`},
		Kept:      []string{"the journal of task " + t.id},
		Usage:     t.env.Guard.Usage(),
	}
	if hadBrowser {
		t.summary.Destroyed = append(t.summary.Destroyed, "the browser, with its cookies, storage, cache and clipboard")
	}
	for _, path := range keptFiles {
		t.summary.Kept = append(t.summary.Kept, "the file "+path)
	}
	for _, name := range t.env.SavedSkills() {
		t.summary.Kept = append(t.summary.Kept, "the skill "+name)
	}
	// A task that cannot be sealed now is closed at the next start, as after a crash.
	_ = t.record.End(why.outcome, t.summary)
	close(t.over)
	t.connection.manager.live.Delete(t)
	t.connection.manager.Changed()
}

type callRow struct {
	Call      int64  `json:"call"`
	Tool      string `json:"tool"`
	Arguments any    `json:"arguments,omitempty"`
}

type resultRow struct {
	Call   int64      `json:"call"`
	Tool   string     `json:"tool"`
	Millis int64      `json:"ms"`
	Size   int        `json:"size,omitempty"`
	SHA256 string     `json:"sha256,omitempty"`
	Code   fault.Code `json:"code,omitempty"`
}

// run carries out one call that the task has admitted, and records it. A call
// that was refused before it could start is only recorded.
func (t *task) run(ctx context.Context, call checkedCall) tools.Result {
	defer t.running.Done()
	number, began, name := t.numbers.Add(1), time.Now(), plain.Clip(call.name, 100)
	var result tools.Result
	if call.refusal != nil {
		t.record.Append("call", callRow{Call: number, Tool: name})
		result = tools.Failure(call.refusal)
	} else {
		t.record.Append("call", callRow{number, name, call.tool.Recorded(t.env, call.args)})
		result = t.masked(t.runTool(ctx, call.tool, call.args))
		result.Error = t.env.Guard.NameTeam(result.Error)
	}
	// A script's error may quote a reply, and the journal keeps no contents.
	row := resultRow{Call: number, Tool: name, Millis: time.Since(began).Milliseconds()}
	if result.Error != nil {
		row.Code = result.Error.Code
	} else if row.Size = len(result.Prose); len(result.Value) > 0 {
		row.Size, row.SHA256 = len(result.Value), guard.Hash(result.Value)
	}
	if result.Error == nil {
		t.noteFileRead(call)
	}
	t.record.Append("result", row)
	return result
}

func (t *task) runTool(ctx context.Context, tool *tools.Tool, args json.RawMessage) (result tools.Result) {
	sent := &written{outer: writtenOf(ctx)}
	if err := t.within(ctx, func(ctx context.Context) error {
		result = tool.Run(context.WithValue(ctx, writtenKey{}, sent), t.env, args)
		return nil
	}); err != nil {
		result = tools.Failure(err)
	}
	return sent.warn(tool, result)
}

// within runs do with a context that ends with the caller's, with the task, and at limits.time.
func (t *task) within(caller context.Context, do func(context.Context) error) (err error) {
	// To derive it from the task's leaves no moment after a stop in which the call is still live.
	ctx, cancel := context.WithCancelCause(withCall(t.ctx, callOf(caller)))
	defer cancel(nil)
	defer context.AfterFunc(caller, func() { cancel(context.Cause(caller)) })()
	defer func() {
		if fatal := recover(); fatal != nil {
			err = fmt.Errorf("a fault in Gatehouse ended this call; please report it: %v", fatal)
		}
	}()
	if err := t.env.Guard.CheckTime(ctx); err != nil {
		return err
	}
	t.watchClock(ctx, cancel)
	return do(ctx)
}

// watchClock holds a running call to limits.time even if it takes no action,
// as a script that sleeps does not.
func (t *task) watchClock(ctx context.Context, cancel context.CancelCauseFunc) {
	// The limit may be lowered meanwhile, so no wait is long.
	const longest = 5 * time.Second
	t.running.Add(1)
	timer := time.AfterFunc(min(t.env.Guard.TimeLeft()+time.Millisecond, longest), func() {
		defer t.running.Done()
		if err := t.env.Guard.CheckTime(ctx); err != nil {
			cancel(err)
		} else if ctx.Err() == nil {
			t.watchClock(ctx, cancel)
		}
	})
	context.AfterFunc(ctx, func() {
		if timer.Stop() {
			t.running.Done()
		}
	})
}

// mask hides the services' secrets, and those that the person gave the task's browser.
func (t *task) mask(text string) string {
	return t.secrets.Mask(t.connection.manager.Accounts.MaskString(text))
}

// masked hides any secret that a script has pieced together from replies.
func (t *task) masked(result tools.Result) tools.Result {
	if masked := t.mask(string(result.Value)); masked != string(result.Value) {
		if result.Value = []byte(masked); !json.Valid(result.Value) {
			return tools.Failure(fault.New(fault.Denied, "the result holds a credential, and was withheld"))
		}
	}
	if result.Error != nil {
		result.Error = result.Error.Reworded("%s", t.mask(result.Error.Message))
	}
	for i, line := range result.Logs {
		result.Logs[i] = t.mask(line)
	}
	return result
}

// Package tabs keeps track of a browser's tabs and of the frames in them,
// whichever process each is in, and runs Gatehouse's own scripts inside them.
package tabs

import (
	"context"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/chrome"
)

// Config says what is done to each tab and frame.
type Config struct {
	// Script runs in every document before the page's own scripts, in a world
	// of its own that the page cannot see or change.
	Script string
	// Prepare is called for each new session, of a tab or of a frame with its
	// own process, while that is still held. It may only Send.
	Prepare func(tab *Tab, session chrome.Session)
	// Limit returns how many tabs may be open. One more is closed before it runs.
	Limit func() int
}

// Tabs is all the tabs of one browser.
type Tabs struct {
	conn   *chrome.Conn
	config Config

	mu       sync.Mutex
	open     []*Tab // oldest first
	sessions map[target.SessionID]*Tab
	dead     map[target.SessionID]bool // sessions whose process has crashed
	frames   map[cdp.FrameID]*Frame
	numbered int           // frames so far
	refused  int           // tabs closed for the limit, since TakeRefused
	changed  chan struct{} // closed, and replaced, at each change
}

// Tab is one page.
type Tab struct {
	ID      target.ID
	Session chrome.Session
	Main    *Frame
	Opener  target.ID // of the tab that opened it, if one did

	tabs            *Tabs
	crashed, closed bool
}

// Track starts to follow a browser that has no tab yet.
func Track(ctx context.Context, conn *chrome.Conn, config Config) (*Tabs, error) {
	t := &Tabs{
		conn: conn, config: config, changed: make(chan struct{}),
		sessions: map[target.SessionID]*Tab{}, dead: map[target.SessionID]bool{}, frames: map[cdp.FrameID]*Frame{},
	}
	follow(t, target.AttachedToTarget, t.attached)
	follow(t, target.DetachedFromTarget, t.detached)
	follow(t, inspector.TargetCrashed, t.crashed)
	follow(t, page.FrameAttached, t.frameAttached)
	follow(t, page.FrameDetached, t.frameDetached)
	follow(t, page.FrameNavigated, t.frameNavigated)
	follow(t, page.NavigatedWithinDocument, t.frameMoved)
	follow(t, runtime.ExecutionContextCreated, t.worldCreated)
	follow(t, runtime.ExecutionContextDestroyed, t.worldDestroyed)
	follow(t, runtime.ExecutionContextsCleared, t.worldsCleared)
	_, err := chrome.Call(ctx, conn.Browser(), target.SetAutoAttach, holdNew("page"))
	return t, err
}

// follow runs a handler under the lock, and then wakes those who wait.
func follow[E any](t *Tabs, event cdp.Event[E], handle func(chrome.Session, *E)) {
	chrome.On(t.conn, event, func(session chrome.Session, e *E) {
		t.mu.Lock()
		defer t.mu.Unlock()
		handle(session, e)
		close(t.changed)
		t.changed = make(chan struct{})
	})
}

// holdNew attaches to each new target of a type, and holds it until it is prepared.
func holdNew(types ...string) target.SetAutoAttachParams {
	var filter target.Filter
	for _, targetType := range types {
		filter = append(filter, target.Filter{{Type: targetType}}...)
	}
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter}
}

// Await returns once the condition holds. It is checked after each change to a tab or frame.
func (t *Tabs) Await(ctx context.Context, condition func() bool) error {
	for {
		t.mu.Lock()
		changed := t.changed
		t.mu.Unlock()
		if condition() {
			return nil
		}
		select {
		case <-changed:
		case <-t.conn.Gone():
			return chrome.ErrGone
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// New opens a blank tab.
func (t *Tabs) New(ctx context.Context) (*Tab, error) {
	created, err := chrome.Call(ctx, t.conn.Browser(), target.CreateTarget, target.CreateTargetParams{URL: "about:blank"})
	if err != nil {
		return nil, err
	}
	// Chrome attaches to a tab before it says that it has made it.
	frame := t.Frame(cdp.FrameID(created.TargetID))
	if frame == nil {
		return nil, chrome.ErrDetached
	}
	// A navigation that overtakes the blank document is never reported.
	_, _, err = frame.awaitWorld(ctx)
	return frame.Tab, err
}

// List returns the open tabs, oldest first.
func (t *Tabs) List() []*Tab {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.open)
}

// Of returns the tab that a session belongs to, or nil.
func (t *Tabs) Of(session chrome.Session) *Tab {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sessions[session.ID]
}

// TakeRefused returns how many tabs the limit has closed since it was last called.
func (t *Tabs) TakeRefused() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	refused := t.refused
	t.refused = 0
	return refused
}

// Crashed reports whether the tab's process has died.
func (tab *Tab) Crashed() bool {
	tab.tabs.mu.Lock()
	defer tab.tabs.mu.Unlock()
	return tab.crashed
}

// Closed reports whether the tab has been closed.
func (tab *Tab) Closed() bool {
	tab.tabs.mu.Lock()
	defer tab.tabs.mu.Unlock()
	return tab.closed
}

// Close closes the tab, whatever its page is doing.
func (tab *Tab) Close(ctx context.Context) error {
	if _, err := chrome.Call(ctx, tab.tabs.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: tab.ID}); err != nil && !tab.Closed() {
		return err
	}
	return tab.tabs.Await(ctx, tab.Closed)
}

func (t *Tabs) attached(parent chrome.Session, event *target.EventAttachedToTarget) {
	session, info := t.conn.Session(event.SessionID), event.TargetInfo
	tab := t.sessions[parent.ID]
	switch {
	case info.Type == "worker":
		// Chrome holds a page's workers whatever the filter says, so each must be let go.
		chrome.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	case tab != nil:
		frame := t.frame(cdp.FrameID(info.TargetID), tab, t.frames[info.ParentFrameID])
		frame.session, frame.world = session, ""
	case parent.ID != "":
		return // its tab has closed
	case len(t.open) >= t.config.Limit():
		t.refused++
		chrome.Send(t.conn.Browser(), target.CloseTarget, target.CloseTargetParams{TargetID: info.TargetID})
		// A pop-up that shares its opener's process holds the opener too, until it is let go.
		chrome.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		return
	default:
		tab = &Tab{ID: info.TargetID, Session: session, Opener: info.OpenerID, tabs: t}
		tab.Main = t.frame(cdp.FrameID(info.TargetID), tab, nil)
		tab.Main.session = session
		t.open = append(t.open, tab)
	}
	t.sessions[session.ID] = tab

	chrome.Send(session, page.Enable, page.EnableParams{})
	chrome.Send(session, runtime.Enable, cdp.Empty{})
	chrome.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: t.config.Script, WorldName: worldName, RunImmediately: new(true),
	})
	chrome.Send(session, target.SetAutoAttach, holdNew("iframe", "worker"))
	t.config.Prepare(tab, session)
	chrome.Send(session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (t *Tabs) detached(_ chrome.Session, event *target.EventDetachedFromTarget) {
	tab := t.sessions[event.SessionID]
	delete(t.sessions, event.SessionID)
	delete(t.dead, event.SessionID)
	if tab != nil && tab.Session.ID == event.SessionID {
		tab.closed = true
		t.open = slices.DeleteFunc(t.open, func(other *Tab) bool { return other == tab })
		t.drop(tab.Main)
	}
}

func (t *Tabs) crashed(session chrome.Session, _ *inspector.EventTargetCrashed) {
	if tab := t.sessions[session.ID]; tab != nil && tab.Session == session {
		tab.crashed = true
	}
	t.dead[session.ID] = true
	t.worldsCleared(session, nil)
	t.conn.Abandon(session.ID)
}

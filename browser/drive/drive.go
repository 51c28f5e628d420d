// Package drive does things to a page, with real input, and knows when the page
// has settled. It knows nothing of policy.
//
// Make a Driver with New before tabs.Track. Give Track a script that includes
// Script, and a Prepare that calls the Driver's, and then call Bind.
//
// Run every action (Navigate, Click, HandleDialog, Evaluate and so on) inside Do,
// and whatever only reads a page, such as a snapshot, inside Look. Both return
// in bounded time whatever the page does. Run one Do at a time.
package drive

import (
	"cmp"
	"crypto/rand"
	_ "embed" // the scripts
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

var (
	//go:embed aim.js
	aimScript string
	//go:embed fields.js
	fieldsScript string
	//go:embed quiet.js
	quietScript string
	//go:embed timers.js
	timersScript string

	// timersEvent is how quiet.js asks timers.js, which is in another world.
	timersEvent = rand.Text()
)

// Script returns what the Driver needs in Gatehouse's world of every document, beside sight.Script.
func Script() string {
	return ";" + aimScript + fieldsScript + withTimersEvent(quietScript)
}

func withTimersEvent(script string) string {
	return strings.ReplaceAll(script, "TIMERS_EVENT", timersEvent)
}

// Config joins a Driver to the rest of the browser. Any of it may be left out.
type Config struct {
	// Held reports whether a request waits for the person. No limit runs meanwhile.
	Held func() bool
	// BeforeInput is called with the frame that is about to get a click, a drop,
	// a key or text. If it fails, the input is not sent.
	BeforeInput func(frame *tabs.Frame) error
	// OnPageError is told of a page's uncaught exceptions, up to 20 a document. It must not block.
	OnPageError func(tab *tabs.Tab, text string)
	// Redact takes secrets out of a page's text before that is cut to length,
	// which could leave a part of one that nothing would recognise. It must not block.
	Redact func(text string) string
	Limits Limits
}

// Limits says how long a page is waited for. A zero stands for the default.
type Limits struct {
	Element  time.Duration // for an element to be ready for input: 5 s
	Load     time.Duration // for a navigation's document: 15 s
	Requests time.Duration // for all else that an action or a document loads: 3 s
	Script   time.Duration // for a script that keeps the page from answering: 5 s
}

// Driver drives the tabs of one browser.
type Driver struct {
	conn   *chrome.Conn
	config Config
	tabs   *tabs.Tabs

	// Prepare takes mu under the lock of the Tabs, so never call into those with mu held.
	mu        sync.Mutex
	states    map[*tabs.Tab]*state
	sessions  map[target.SessionID]*state
	clock     int           // orders events, to tell which came after an action began
	changed   chan struct{} // closed, and replaced, at each change
	clipboard string
}

// state is what is known of a tab. The lock of the Driver guards it.
type state struct {
	tab     *tabs.Tab
	family  target.ID // shared by tabs that opened one another, and so may share a process
	opened  int
	closed  bool
	crashed bool
	died    int // when it last crashed of itself

	loading
	modals
	console  consoleLog
	requests requestLog
	pointer  point
	drags    dragging
	stopped  int // when a script was last stopped
	swept    int // when that was over, and its timers were ended if need be
}

// New returns a Driver that follows the browser's events from now on.
func New(conn *chrome.Conn, config Config) *Driver {
	limits := &config.Limits
	limits.Element = cmp.Or(limits.Element, 5*time.Second)
	limits.Load = cmp.Or(limits.Load, 15*time.Second)
	limits.Requests = cmp.Or(limits.Requests, 3*time.Second)
	limits.Script = cmp.Or(limits.Script, 5*time.Second)
	d := &Driver{
		conn: conn, config: config, changed: make(chan struct{}),
		states: map[*tabs.Tab]*state{}, sessions: map[target.SessionID]*state{},
	}
	chrome.On(conn, target.DetachedFromTarget, d.detached)
	d.followLoading()
	d.followModals()
	d.followConsole()
	d.followRequests()
	d.followDrags()
	return d
}

// Bind gives the Driver the tabs that it drives.
func (d *Driver) Bind(all *tabs.Tabs) {
	d.change(func() { d.tabs = all })
}

// Prepare readies a new session, as tabs.Config.Prepare.
func (d *Driver) Prepare(tab *tabs.Tab, session chrome.Session) {
	d.change(func() {
		if d.states[tab] == nil {
			d.states[tab] = d.newState(tab)
		}
		d.sessions[session.ID] = d.states[tab]
	})
	// Bodies are never read from here, so Chrome need keep none.
	chrome.Send(session, network.Enable, network.EnableParams{
		MaxTotalBufferSize: new(int64(1024)), MaxResourceBufferSize: new(int64(1024)), MaxPostDataSize: new(int64(1)),
	})
	chrome.Send(session, log.Enable, cdp.Empty{})
	chrome.Send(session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	chrome.Send(session, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: withTimersEvent(timersScript)})
	chrome.Send(session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if session == tab.Session {
		chrome.Send(session, emulation.SetDeviceMetricsOverride, viewport(1280, 720))
	}
}

func (d *Driver) newState(tab *tabs.Tab) *state {
	s := &state{tab: tab, family: tab.ID, opened: d.clock}
	s.frames = map[cdp.FrameID]int{}
	for _, opener := range d.states {
		if opener.tab.ID == tab.Opener {
			s.family = opener.family
			if opener.popupLoads {
				s.frames[tab.Main.ID] = d.clock
			}
		}
		opener.promised = 0
	}
	return s
}

func (d *Driver) detached(_ chrome.Session, event *target.EventDetachedFromTarget) {
	d.change(func() {
		s := d.sessions[event.SessionID]
		delete(d.sessions, event.SessionID)
		if s != nil && s.tab.Session.ID == event.SessionID {
			s.closed = true
			delete(d.states, s.tab)
		}
	})
}

// change runs a function under the lock, and then wakes those who wait.
func (d *Driver) change(apply func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clock++
	apply()
	close(d.changed)
	d.changed = make(chan struct{})
}

// follow applies each event of a kind to the state of its tab.
func follow[E any](d *Driver, event cdp.Event[E], handle func(*state, chrome.Session, *E)) {
	chrome.On(d.conn, event, func(session chrome.Session, e *E) {
		d.change(func() {
			if s := d.sessions[session.ID]; s != nil {
				handle(s, session, e)
			}
		})
	})
}

// with runs a function on a tab's state, under the lock.
func with[T any](d *Driver, tab *tabs.Tab, use func(*state) T) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.states[tab]
	if s == nil {
		s = &state{tab: tab, closed: true}
	}
	return use(s)
}

// update is with, for a function that returns nothing.
func (d *Driver) update(tab *tabs.Tab, apply func(*state)) {
	with(d, tab, func(s *state) bool { apply(s); return true })
}

// clip makes a page's text safe to keep: without secrets, and at most about limit bytes.
func (d *Driver) clip(text string, limit int) string {
	const longestSecret = 16 << 10
	if d.config.Redact != nil {
		text = d.config.Redact(text[:min(len(text), limit+longestSecret)])
	}
	if len(text) <= limit {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

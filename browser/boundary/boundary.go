// Package boundary keeps a task's browser within its policy, in two layers and
// with no TLS interception. The first pauses each request of each page, frame
// and worker, and puts it to the guard. The second is a proxy, Chrome's only way
// out, which connects only for a request that the first has allowed and that has
// no reply yet. WebSockets, which the first cannot see, have a listener of their own.
//
// To use it: Listen, start Chrome with the proxy's Flags, track its tabs, and
// Attach before the first tab opens. Call Prepare for each new session, which
// must also have the Page, Runtime and Network domains enabled. Put each tool
// call between Begin and End, and show the agent the report's Text. Close the
// proxy when the browser ends.
package boundary

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
)

// Config joins a boundary to its browser and its task. Every field is required.
type Config struct {
	Proxy   *Proxy
	Conn    *chrome.Conn
	Tabs    *tabs.Tabs
	Guard   *guard.Guard
	Dialer  *gate.Dialer
	Secrets *secrets.Set
	// Context is the browser's life. Once it ends, nothing more leaves.
	Context context.Context
}

// Boundary decides what one browser may send. It is safe for concurrent use.
type Boundary struct {
	config Config
	life   context.Context
	// outside gathers the questions of requests that no step caused.
	outside guard.Group
	routes  routes

	mu         sync.Mutex
	changed    chan struct{} // closed, and replaced, by announce
	steps      []*Step
	handOver   *HandOver
	asking     int
	refused    Report
	unanswered []string
	signedIn   map[string]bool     // by site
	acted      map[string]bool     // by site
	entered    map[*tabs.Frame]int // the number of the document
	uploads    map[*tabs.Tab][]guard.ShownFile
	evaluated  bool
	summons    summons

	flights map[fetch.RequestID]*flight
	held    int // bytes of the flights that are not yet decided
	sockets []socket
}

// Attach puts a browser that has no tab yet behind the boundary.
func Attach(ctx context.Context, config Config) (*Boundary, error) {
	life, end := context.WithCancelCause(config.Context)
	b := &Boundary{
		config: config, life: life, changed: make(chan struct{}),
		signedIn: map[string]bool{}, acted: map[string]bool{}, entered: map[*tabs.Frame]int{},
		uploads: map[*tabs.Tab][]guard.ShownFile{}, flights: map[fetch.RequestID]*flight{},
		summons: summons{given: map[string]bool{}, known: map[[sha256.Size]byte]bool{}},
	}
	go func() {
		select {
		case <-life.Done():
		case <-config.Conn.Gone():
		case <-config.Proxy.open.Done():
		}
		end(fault.New(fault.Stopped, "the browser has ended"))
	}()
	chrome.On(config.Conn, fetch.RequestPaused, b.paused)
	chrome.On(config.Conn, network.LoadingFailed, b.loadingFailed)
	chrome.On(config.Conn, network.WebSocketCreated, b.socketCreated)
	chrome.On(config.Conn, page.FrameNavigated, b.arrived)
	chrome.On(config.Conn, runtime.BindingCalled, b.schemeRefused)
	_, err := chrome.Call(ctx, config.Conn.Browser(), fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{
		{URLPattern: "*", RequestStage: fetch.RequestStageRequest}, {URLPattern: "*", RequestStage: fetch.RequestStageResponse},
	}})
	if err != nil {
		end(err)
		return nil, err
	}
	config.Proxy.bound.Store(b)
	return b, nil
}

// announce wakes those who wait. The caller holds the lock.
func (b *Boundary) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// await returns once the condition holds, which is checked under the lock.
func (b *Boundary) await(ctx context.Context, condition func() bool) error {
	for {
		b.mu.Lock()
		holds, changed := condition(), b.changed
		b.mu.Unlock()
		if holds {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fault.Interrupted(ctx)
		}
	}
}

// Asking reports whether a request waits for the person.
func (b *Boundary) Asking() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.asking > 0
}

// AwaitAnswers returns once each request that waited for the person has been sent on or refused.
func (b *Boundary) AwaitAnswers(ctx context.Context) error {
	return b.await(ctx, func() bool { return b.asking == 0 })
}

// watchWaits returns a context in which a wait for the person counts as Asking, until done is called.
func (b *Boundary) watchWaits(ctx context.Context) (_ context.Context, done func()) {
	counted := 0
	count := func(now int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if now != counted {
			b.asking, counted = b.asking+now-counted, now
			b.announce()
		}
	}
	return guard.OnWait(ctx, func() { count(1) }), func() { count(0) }
}

// SignIn marks a site, as policies.URL.Site spells it, as signed in.
func (b *Boundary) SignIn(site string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.signedIn[site] = true
}

// SignedIn reports whether any site is signed in.
func (b *Boundary) SignedIn() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.signedIn) > 0
}

// NoteEvaluate makes every later request the agent's own. Call it before the script runs.
func (b *Boundary) NoteEvaluate() {
	for _, tab := range b.config.Tabs.List() {
		for _, frame := range tab.Frames() {
			b.noteEntered(frame)
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.evaluated = true
}

// Evaluated reports whether the agent has run a script in this browser.
func (b *Boundary) Evaluated() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.evaluated
}

// NoteUpload records the files that a page is about to be given. Chrome does not
// show them in a request's body, so questions about such a body name them all.
func (b *Boundary) NoteUpload(frame *tabs.Frame, files []guard.ShownFile) {
	b.noteEntered(frame)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, file := range files {
		if !slices.Contains(b.uploads[frame.Tab], file) {
			b.uploads[frame.Tab] = append(b.uploads[frame.Tab], file)
		}
	}
}

// IsCaptcha reports whether a URL is in the shipped list of CAPTCHA endpoints.
func IsCaptcha(url string) bool {
	u, err := policies.ParseURL(url)
	return err == nil && policies.IsCaptcha(u)
}

// within reports whether tab is that one, or a pop-up that comes from it.
func (b *Boundary) within(tab, opener *tabs.Tab) bool {
	for tab != nil && tab != opener {
		frame := b.config.Tabs.Frame(cdp.FrameID(tab.Opener))
		if frame == nil {
			return false
		}
		tab = frame.Tab
	}
	return tab != nil
}

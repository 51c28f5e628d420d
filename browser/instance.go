package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"gatehouse/browser/boundary"
	"gatehouse/browser/chrome"
	"gatehouse/browser/download"
	"gatehouse/browser/drive"
	"gatehouse/browser/handover"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// instance is one run of Chrome, with all that is attached to it.
type instance struct {
	proxy     *boundary.Proxy
	process   *chrome.Process
	tabs      *tabs.Tabs
	boundary  *boundary.Boundary
	driver    *drive.Driver
	sight     *sight.Sight
	downloads *download.Watcher

	closers []func()
	// excess is why the watchdog ended it, if it did.
	excess atomic.Pointer[string]
	// personTyped is set once the page may hold something that the person entered.
	personTyped atomic.Bool
	// visit is the call that is under way.
	visit atomic.Pointer[visit]

	mu      sync.Mutex
	sources []policies.Source // that it is signed in to

	// Only the call whose turn it is uses these.
	tab     *tabs.Tab
	heading string   // the page's address and title, as the agent last saw them
	notes   []string // for the next result
	person  *handover.HandOver
	earlier []*tabs.Tab // that were open when the person was last asked
}

// start runs Chrome behind the task's boundary, signed in as the policy says.
func (b *Browser) start(ctx context.Context) (*instance, error) {
	in := &instance{}
	err := in.launch(ctx, b.config)
	if err == nil {
		err = in.attach(ctx, b)
	}
	if err != nil {
		in.close()
		return nil, err
	}
	in.signIn(ctx, b.config)
	return in, nil
}

func (in *instance) launch(ctx context.Context, config Config) error {
	path, err := chrome.Find(config.Path())
	if err != nil {
		return fault.From(err, fault.NotFound)
	}
	proxy, err := boundary.Listen()
	if err != nil {
		return err
	}
	in.proxy = proxy
	in.closers = append(in.closers, proxy.Close)
	dir, err := chrome.NewDir(config.Profiles)
	if err != nil {
		return err
	}
	if in.process, err = chrome.Start(ctx, chrome.Options{Path: path, Dir: dir, Flags: proxy.Flags()}); err != nil {
		return err
	}
	in.closers = append(in.closers, in.process.Close)
	in.process.Watch(chrome.Limits{}, func(reason string) { in.excess.Store(&reason) })
	return nil
}

func (in *instance) attach(ctx context.Context, b *Browser) (err error) {
	config, conn := b.config, in.process.Conn
	in.driver = drive.New(conn, drive.Config{
		Held:        func() bool { return in.boundary.Asking() },
		BeforeInput: in.beforeInput,
		OnPageError: b.journal.pageError,
		Redact:      config.Guard.Mask,
	})
	in.tabs, err = tabs.Track(ctx, conn, tabs.Config{
		Script: sight.Script() + "\n;" + drive.Script(),
		Limit:  func() int { return config.Guard.Rules().Policy.Limits.Tabs },
		Prepare: func(tab *tabs.Tab, session chrome.Session) {
			in.driver.Prepare(tab, session)
			in.boundary.Prepare(tab, session)
		},
	})
	if err != nil {
		return err
	}
	in.driver.Bind(in.tabs)
	in.sight = sight.New(in.tabs, config.Secrets)

	life, end := context.WithCancel(config.Context)
	in.closers = append(in.closers, end)
	in.boundary, err = boundary.Attach(ctx, boundary.Config{
		Proxy: in.proxy, Conn: conn, Tabs: in.tabs, Guard: config.Guard, Dialer: config.Dialer, Secrets: config.Secrets, Context: life,
	})
	if err != nil {
		return err
	}
	if in.downloads, err = download.Watch(ctx, conn, config.Files); err == nil {
		in.closers = append(in.closers, in.downloads.Close)
	}
	return err
}

// signIn loads the policy's saved logins. One that fails is only noted.
func (in *instance) signIn(ctx context.Context, config Config) {
	for _, name := range slices.Sorted(maps.Keys(config.Guard.Rules().Policy.Logins)) {
		login, err := config.Logins.Load(ctx, name)
		if err == nil {
			// Even a part of a login makes its sites signed in.
			in.signInTo(policies.Source{Kind: policies.FromLogin, Name: name, Sites: login.Sites})
			err = login.Apply(ctx, in.process.Conn, in.tabs, config.Secrets)
			config.Guard.Recorder.Append("login", map[string]any{"name": name, "sites": login.Sites})
		}
		if err != nil {
			in.notes = append(in.notes, fmt.Sprintf("The saved login %q was not loaded (%v). To sign in, use pause_for_human.", name, err))
		}
	}
}

func (in *instance) close() {
	for _, closer := range slices.Backward(in.closers) {
		closer()
	}
}

// ended returns why Chrome is no longer running, or nil if it is.
func (in *instance) ended() *fault.Error {
	select {
	case <-in.process.Gone():
	default:
		if in.excess.Load() == nil {
			return nil
		}
	}
	const next = "Its tabs and cookies are gone. The next call starts a new one: begin with browser_navigate"
	if reason := in.excess.Load(); reason != nil {
		return fault.New(fault.Limit, "the browser was closed because %s. %s", *reason, next)
	}
	return fault.New(fault.Network, "the browser crashed. %s", next)
}

// currentTab returns the tab that the agent works in, opening one if none is left.
func (in *instance) currentTab(ctx context.Context) (tab *tabs.Tab, err error) {
	if in.tab != nil && !in.tab.Closed() {
		return in.tab, nil
	}
	if open := in.tabs.List(); len(open) > 0 {
		in.tab = open[len(open)-1]
		return in.tab, nil
	}
	in.tab, err = in.tabs.New(ctx)
	return in.tab, err
}

// beforeInput is told of the frame that the agent's input is about to reach.
func (in *instance) beforeInput(frame *tabs.Frame) error {
	v := in.visit.Load()
	if v == nil || v.byPerson {
		return nil
	}
	if err := refuseCaptcha(frame); err != nil {
		return err
	}
	if err := v.checkFlow(frame); err != nil {
		return err
	}
	v.step.Entered(frame)
	if v.givesText {
		v.boundary.NoteText(frame)
	}
	return nil
}

func refuseCaptcha(frame *tabs.Frame) error {
	for ; frame != nil; frame = frame.Parent {
		if boundary.IsCaptcha(frame.Document().URL) {
			return fault.New(fault.Denied, `that is in a CAPTCHA, which is for the person to solve: call pause_for_human with the kind "captcha"`)
		}
	}
	return nil
}

package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
)

// Outcome is what came of an action.
type Outcome struct {
	Navigated bool // the tab has a new document
	Status    int  // that document's HTTP status, if it has one
	Loading   bool // it had not finished loading when the wait ended
	Abandoned bool // a navigation got no answer in time, and was stopped
	Pending   int  // requests of the action's that are still unanswered
	Stopped   bool // a script that kept the page from answering was stopped
	Muted     bool // the page raised dialogs without end, so they are being dismissed
	Download  bool // a download began
	Closed    bool
	Crashed   bool
	Dialog    *Dialog
	Chooser   *Chooser
	NewTabs   []*tabs.Tab
}

// Notes words for the agent what is out of the ordinary, but for a dialog, a
// chooser, a download and new tabs.
func (o Outcome) Notes() []string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	note(o.Status >= 400, fmt.Sprintf("The server answered with HTTP status %d.", o.Status))
	note(o.Loading, "The page is still loading. Use it as it is, or wait for more with browser_wait_for.")
	note(o.Abandoned, "The server did not answer in time, so the navigation was stopped. Try again, or go elsewhere.")
	note(o.Pending > 0, fmt.Sprintf("Requests still unanswered: %d. If the result is missing, wait for it with browser_wait_for.", o.Pending))
	note(o.Stopped, "A script kept the page from answering, and was stopped. If the page no longer works, load it again with browser_navigate.")
	note(o.Muted, "The page raises one dialog after another, so they are dismissed until it is loaded again.")
	note(o.Closed, "The tab has closed.")
	note(o.Crashed, errCrashed.Message)
	return notes
}

// run is one call of Do. Its methods that take no context need the Driver's lock.
type run struct {
	d         *Driver
	s         *state
	began     int
	abandoned bool
	document  int             // the arrival that loading is for
	loading   context.Context // ends when its requests have had their time
}

var errInterrupted = errors.New("the page cannot go on")

// Do runs an action, and waits for what that caused to settle. It returns at once
// when a dialog or a file chooser opens, a download begins, or the tab closes or
// crashes. That is no error: the action's context ends, and the Outcome says why.
func (d *Driver) Do(ctx context.Context, tab *tabs.Tab, action func(context.Context) error) (Outcome, error) {
	r := d.begin(tab)
	err := r.guard(ctx, r.interrupted, func(ctx context.Context) error {
		if err := action(ctx); err != nil {
			return err
		}
		return r.settle(ctx)
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if errors.Is(err, errInterrupted) || errors.Is(err, chrome.ErrDetached) && (r.s.closed || r.s.crashed) {
		err = nil
	}
	return r.outcome(), err
}

func (d *Driver) begin(tab *tabs.Tab) *run {
	return with(d, tab, func(s *state) *run {
		s.requests.markPolls()
		return &run{d: d, s: s, began: d.clock}
	})
}

func (r *run) interrupted() bool {
	dialog, chooser := r.d.dialogOver(r.s), r.s.chooser
	return r.s.closed || r.s.died > r.began || r.downloaded() || dialog != nil && dialog.opened > r.began || chooser != nil && chooser.opened > r.began
}

// reach returns the action's tab, and those opened since it began.
func (r *run) reach() []*state {
	reach := []*state{r.s}
	for _, s := range r.d.states {
		if s.opened > r.began {
			reach = append(reach, s)
		}
	}
	slices.SortFunc(reach, func(a, b *state) int { return a.opened - b.opened })
	return reach
}

func (r *run) downloaded() bool {
	return slices.ContainsFunc(r.reach(), func(s *state) bool { return s.download > r.began })
}

// begun reports whether all that the page asked for has begun.
func (r *run) begun() bool { return r.s.promised <= r.began }

// parsed reports whether the tab has all of its document.
func (r *run) parsed() bool { return r.s.awaited == "" && r.s.parsing <= r.began }

// loaded reports whether all that was started since the action began has ended.
func (r *run) loaded() bool {
	for _, s := range r.reach() {
		for _, since := range s.frames {
			if since > r.began {
				return false
			}
		}
	}
	return r.s.requests.pending(r.began) == 0
}

// settle waits until the page is quiet with nothing left to load. One thing leads
// to another, as a timer to a request to a navigation, so it goes round a few times.
func (r *run) settle(ctx context.Context) error {
	const rounds = 8
	limits := r.d.config.Limits
	whole, cancel := r.d.limit(ctx, limits.Load+limits.Requests)
	defer cancel()
	for round := range rounds {
		if !r.round(whole, round == 0) {
			break
		}
	}
	if ctx.Err() == nil && r.d.holds(func() bool { return r.s.awaited != "" }) {
		r.abandon(ctx)
	}
	return context.Cause(ctx)
}

// round waits for what is under way, and reports whether that has started more.
func (r *run) round(ctx context.Context, first bool) bool {
	const toBegin = 500 * time.Millisecond
	d, limits := r.d, r.d.config.Limits
	if !d.awaitFor(ctx, toBegin, r.begun) {
		d.change(func() { r.s.promised = 0 })
	}
	if !d.awaitFor(ctx, limits.Load, r.parsed) {
		return false
	}
	// A document's requests share one limit, or a poll would get it anew in each round.
	if arrived := with(d, r.s.tab, func(s *state) int { return s.arrived }); first || arrived != r.document {
		r.document = arrived
		r.loading, _ = d.limit(ctx, limits.Requests) // settle ends it
	}
	if d.await(r.loading, func() bool { return r.loaded() || !r.parsed() }) != nil {
		return false
	}
	if !d.holds(r.parsed) {
		return true
	}
	before := with(d, r.s.tab, r.activity)
	r.quiet(ctx, first)
	return !d.holds(func() bool { return r.begun() && r.parsed() && r.loaded() && r.activity(r.s) == before })
}

// activity changes when a document or an answer arrives, which the page may yet have to show.
func (r *run) activity(s *state) int { return max(s.arrived, s.requests.answered) }

// quiet waits for the main frame, and the frame that got input, to stop changing.
// A failure means that the document has gone, which the next round sees.
func (r *run) quiet(ctx context.Context, first bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Chrome holds back commands while a navigation waits for its document.
	go func() {
		_ = r.d.await(ctx, func() bool { return r.s.awaited != "" })
		cancel()
	}()
	tab := r.s.tab
	if touched := with(r.d, tab, func(s *state) *tabs.Frame { return s.touched }); touched != nil && touched != tab.Main {
		_ = r.d.waitIn(ctx, touched, nil, `(first) => driveQuiet.settle(first)`, first)
	}
	var closing bool
	if _ = r.d.waitIn(ctx, tab.Main, &closing, `(first) => driveQuiet.settle(first)`, first); closing {
		r.d.awaitFor(ctx, r.d.config.Limits.Requests, func() bool { return r.s.closed })
	}
}

func (r *run) outcome() Outcome {
	s := r.s
	o := Outcome{
		Navigated: s.arrived > r.began, Abandoned: r.abandoned, Stopped: s.stopped > max(r.began, s.arrived), Muted: s.dismissed > r.began && s.muted(),
		Download: r.downloaded(), Closed: s.closed, Crashed: s.crashed, Dialog: r.d.dialogOver(s), Chooser: s.chooser,
	}
	if o.Navigated {
		o.Status = s.status
	}
	if !r.interrupted() && !s.crashed {
		o.Loading, o.Pending = o.Navigated && s.frames[s.tab.Main.ID] != 0, s.requests.pending(r.began)
	}
	for _, opened := range r.reach()[1:] {
		o.NewTabs = append(o.NewTabs, opened.tab)
	}
	return o
}

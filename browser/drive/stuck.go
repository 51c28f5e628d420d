package drive

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"gatehouse/browser/chrome"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
)

var (
	errCrashed = fault.New(fault.Invalid, "The tab has crashed. Load a page in it with browser_navigate, or close it with browser_tabs.")
	errClosed  = fault.New(fault.NotFound, "The tab has closed. Choose another with browser_tabs.")
	errStuck   = fault.New(fault.Limit, "The page does not answer, even after its scripts were stopped. Load another with browser_navigate, or close its tab with browser_tabs.")
)

// Look runs something that only reads a page. If a dialog is open or opens, or the
// tab closes or crashes, it fails at once and says so. A script or a navigation
// that keeps the page from answering is stopped, which the Outcome reports.
func (d *Driver) Look(ctx context.Context, tab *tabs.Tab, read func(context.Context) error) (Outcome, error) {
	r := d.begin(tab)
	err := d.usable(tab)
	if err == nil {
		err = r.guard(ctx, func() bool { return d.obstacle(r.s) != nil }, read)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if obstacle := d.obstacle(r.s); err != nil && obstacle != nil {
		err = obstacle
	}
	o := r.outcome()
	o.Pending = 0
	return o, err
}

// usable says why a tab's page cannot be spoken to, if it cannot.
func (d *Driver) usable(tab *tabs.Tab) error { return with(d, tab, d.obstacle) }

func (d *Driver) obstacle(s *state) error {
	switch dialog := d.dialogOver(s); {
	case s.closed:
		return errClosed
	case s.crashed:
		return errCrashed
	case dialog != nil:
		return fault.New(fault.Invalid, "The page is waiting on a dialog: %s. Answer it with browser_handle_dialog.", dialog)
	}
	return nil
}

// guard runs work until it ends or is interrupted, and meanwhile keeps the page answering.
func (r *run) guard(ctx context.Context, interrupted func() bool, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer cancel(nil)
	watchers.Go(func() {
		if r.d.await(ctx, interrupted) == nil {
			cancel(errInterrupted)
		}
	})
	watchers.Go(func() { cancel(r.watch(ctx)) })
	err := work(ctx)
	// A refusal is kept, whatever else has happened since.
	if refusal := (*fault.Error)(nil); err != nil && ctx.Err() != nil && (!errors.As(err, &refusal) || !refusal.Code.Refusal()) {
		return context.Cause(ctx)
	}
	return err
}

// watch stops whatever keeps the page from answering, and returns if that does not help.
func (r *run) watch(ctx context.Context) error {
	const every, mostStops = 250 * time.Millisecond, 3
	d := r.d
	for stops := 0; stops < mostStops; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(every):
		}
		if d.holds(func() bool { return r.s.leaving }) {
			continue
		}
		if !d.awaitFor(ctx, d.config.Limits.Load, func() bool { return r.s.awaited == "" }) && ctx.Err() == nil {
			r.abandon(ctx)
		}
		if stopped, stuck := d.unstick(ctx, r.s.tab, d.config.Limits.Script); stuck {
			break
		} else if stopped {
			stops++
		}
	}
	return errStuck
}

// abandon stops a navigation that has no document yet. Chrome holds back all commands for the page until then.
func (r *run) abandon(ctx context.Context) {
	r.d.change(func() { r.abandoned = true; r.s.drop(r.d.clock) })
	_, _ = chrome.Call(ctx, r.s.tab.Session, page.StopLoading, cdp.Empty{}) // fails only if the tab has gone
}

// clearTimers ends what would start a stopped script again.
const clearTimers = `for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id);
	for (let id = requestAnimationFrame(() => {}); id > 0; id--) cancelAnimationFrame(id);`

// unstick stops the script of each of a tab's processes that does not answer in
// time. It reports whether there was one, and whether one still does not answer.
func (d *Driver) unstick(ctx context.Context, tab *tabs.Tab, patience time.Duration) (stopped, stuck bool) {
	var sessions []chrome.Session
	for _, frame := range tab.Frames() {
		if session := frame.Session(); !slices.Contains(sessions, session) {
			sessions = append(sessions, session)
		}
	}
	// A page is silent also while it waits for a document or for the answer to a dialog.
	began := with(d, tab, func(*state) int { return d.clock })
	excused := func(s *state) bool {
		return ctx.Err() != nil || s.awaited != "" || s.arrived > began || s.dropped > began || d.obstacle(s) != nil
	}
	for _, session := range sessions {
		if with(d, tab, excused) || d.answers(ctx, session, "0", patience) || with(d, tab, excused) {
			continue
		}
		stopped = true
		d.update(tab, func(s *state) { d.clock++; s.stopped = d.clock })
		stuck = !d.stop(ctx, session) || stuck
		d.change(func() {
			if s := d.states[tab]; s != nil {
				s.swept = d.clock
			}
		})
	}
	return stopped, stuck
}

// waitIn calls a function of quiet.js. Stopping a page's scripts and timers can
// take the wait's own with them, so that ends it too.
func (d *Driver) waitIn(ctx context.Context, frame *tabs.Frame, result any, function string, args ...any) error {
	s := with(d, frame.Tab, func(s *state) *state { return s })
	before := with(d, frame.Tab, func(*state) int { return d.clock })
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_ = d.await(waiting, func() bool { return s.swept > before })
		cancel()
	}()
	err := frame.Call(waiting, result, function, args...)
	if ctx.Err() == nil && d.holds(func() bool { return s.swept > before }) {
		return nil
	}
	return err
}

// stop ends a process's running script, then its timers if need be, and reports whether it answers again.
func (d *Driver) stop(ctx context.Context, session chrome.Session) bool {
	// A script that a timer restarts lets a command through now and then, so one answer proves nothing.
	const pause = `new Promise((resolve) => setTimeout(resolve, 30))`
	patience := d.config.Limits.Script / 8
	for _, probe := range []string{pause, clearTimers, clearTimers, clearTimers} {
		chrome.Send(session, runtime.TerminateExecution, cdp.Empty{})
		if d.answers(ctx, session, probe, patience) && (probe == pause || d.answers(ctx, session, pause, patience)) {
			return true
		}
		patience *= 2
	}
	return false
}

func (d *Driver) answers(ctx context.Context, session chrome.Session, expression string, patience time.Duration) bool {
	ctx, cancel := d.limit(ctx, patience)
	defer cancel()
	_, err := chrome.Call(ctx, session, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, AwaitPromise: new(true)})
	return !errors.Is(err, errLate)
}

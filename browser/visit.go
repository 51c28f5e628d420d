package browser

import (
	"cmp"
	"context"
	"errors"

	"gatehouse/browser/boundary"
	"gatehouse/browser/chrome"
	"gatehouse/browser/drive"
	"gatehouse/browser/sight"
	"gatehouse/browser/tabs"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// visit is one tool call's use of the browser.
type visit struct {
	*instance
	browser *Browser
	// ctx is the call's, under which one yes to a flow covers all that the call does.
	ctx  context.Context
	tab  *tabs.Tab
	step *boundary.Step
	// byPerson is set if the input is the person's, which Gatehouse only relays.
	byPerson bool
	// givesText is set if the input is text of the agent's choosing.
	givesText bool

	row      actionRow
	outcome  drive.Outcome
	result   Result // what the call itself has to show
	title    string
	snapshot string
	tabList  string
}

// manner says what kind of call a visit is.
type manner struct {
	tool string
	Asking
	// acts is set for input, as opposed to looking or navigating.
	acts bool
	// afresh is set if the call does not depend on the page, so that a browser
	// that has crashed is simply replaced.
	afresh bool
	// anyTab is set if the call may work in another tab than the current one.
	anyTab bool
	// quiet is set if the call changes nothing, and shows only its own result.
	quiet bool
}

// use takes the browser for one call, and words what came of it.
func (b *Browser) use(ctx context.Context, how manner, do func(*visit) error) (Result, error) {
	if err := b.takeTurn(ctx); err != nil {
		return Result{}, err
	}
	defer b.endTurn()
	in, err := b.ready(ctx, how.afresh)
	if err != nil {
		return Result{}, b.explain(ctx, err)
	}
	ctx = guard.OneGesture(ctx)
	v := &visit{instance: in, browser: b, ctx: ctx, row: actionRow{Tool: how.tool}}
	if v.tab, err = in.currentTab(ctx); err != nil {
		return Result{}, b.explain(ctx, err)
	}
	v.row.Origin = v.tab.Main.Document().Origin
	keepPicture := v.planPicture(ctx, how)

	action := boundary.Action{Tab: v.tab, Ask: how.Ask, Acts: how.acts}
	if how.anyTab {
		action.Tab = nil
	}
	v.step = in.boundary.Begin(ctx, action)
	in.visit.Store(v)
	if err = do(v); !how.quiet && ctx.Err() == nil {
		v.observe(ctx, err)
	}
	in.visit.Store(nil)
	refusals := v.step.End()
	err = b.explain(ctx, blame(err, refusals))

	v.hideCookies(ctx)
	keepPicture()
	b.journal.action(v, err)
	if unmarked := v.markSeen(); unmarked != nil {
		return Result{}, unmarked
	}
	if in.ended() != nil || ctx.Err() != nil {
		return Result{}, cmp.Or(err, b.explain(ctx, nil))
	}
	v.result.Text = b.config.Guard.Mask(v.report(refusals))
	return v.result, err
}

// ready returns the running Chrome, or starts one.
func (b *Browser) ready(ctx context.Context, afresh bool) (*instance, error) {
	var lost *fault.Error
	if in := b.current(); in != nil {
		if lost = in.ended(); lost == nil {
			return in, nil
		} else if !afresh {
			return nil, lost
		}
		b.discard()
	}
	in, err := b.start(ctx)
	if err != nil {
		return nil, err
	}
	if lost != nil {
		in.notes = append(in.notes, "The last browser had crashed, and its tabs and cookies are gone. This is a new one.")
	}
	b.replace(in)
	return in, nil
}

// blame prefers the boundary's reason for a navigation that failed to Chrome's,
// and fails an action whose own request was refused.
func blame(err error, refusals boundary.Report) error {
	for _, refusal := range refusals.Refused {
		if !refusal.Quiet && (err == nil || refusal.Navigation) {
			return refusal.Err
		}
	}
	return err
}

// explain turns an error into one for the agent. A browser that has died is discarded.
func (b *Browser) explain(ctx context.Context, err error) error {
	in := b.current()
	switch {
	case ctx.Err() != nil:
		return fault.Interrupted(ctx)
	case in != nil && errors.Is(err, chrome.ErrGone):
		in.process.Close()
		fallthrough
	case in != nil && in.ended() != nil:
		b.discard()
		return in.ended()
	case errors.Is(err, chrome.ErrDetached):
		return fault.New(fault.Network, "the page closed or crashed during this call. Use browser_snapshot to see what is open, or browser_navigate to load it again")
	}
	return err
}

// act does something to the page, and waits for the page to settle.
func (v *visit) act(ctx context.Context, action func(context.Context) error) (err error) {
	v.outcome, err = v.driver.Do(ctx, v.tab, action)
	return err
}

// look reads the page, and does not hang with it.
func (v *visit) look(ctx context.Context, read func(context.Context) error) error {
	outcome, err := v.driver.Look(ctx, v.tab, read)
	v.outcome.Stopped = v.outcome.Stopped || outcome.Stopped
	v.outcome.Abandoned = v.outcome.Abandoned || outcome.Abandoned
	return err
}

// element finds a tool's target, and names it in the journal.
func (v *visit) element(ctx context.Context, target string) (element sight.Element, err error) {
	if element, err = v.sight.Resolve(ctx, v.tab, target); err == nil {
		v.row.Targets = append(v.row.Targets, element.Label)
		v.row.Origin = element.Frame.Document().Origin
	}
	return element, err
}

// find is element for a call that is not yet acting.
func (v *visit) find(ctx context.Context, target string, into *sight.Element) error {
	return v.look(ctx, func(ctx context.Context) (err error) {
		*into, err = v.element(ctx, target)
		return err
	})
}

// observe sees what an action left, so that one step costs the agent one call.
func (v *visit) observe(ctx context.Context, failure error) {
	if v.ended() != nil {
		return
	}
	v.downloads.Settle(ctx)
	tab, err := v.currentTab(ctx)
	if tab != v.tab || len(v.outcome.NewTabs) > 0 {
		v.describeTabs(ctx)
	}
	if v.tab = tab; err != nil || tab.Crashed() || v.driver.Dialog(tab) != nil {
		return
	}
	err = v.look(ctx, func(ctx context.Context) (err error) {
		v.snapshot, err = v.sight.Changes(ctx, tab)
		v.readTitle(ctx)
		return err
	})
	if err != nil && failure == nil {
		v.notes = append(v.notes, "The page could not be seen afterwards: "+fault.From(err, fault.Network).Message)
	}
}

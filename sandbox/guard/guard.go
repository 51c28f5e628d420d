// Package guard decides whether a task may act. Authorize is its one entry:
// every action passes the policy, the check of where data may go, the person if
// either says so, the task's limits, the caps and the journal, in that order, and only then gets a permit.
package guard

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// What one task may have going at once; the rest queue.
const (
	maxRequests  = 16
	maxQuestions = 5
)

// Config connects a guard to its task.
type Config struct {
	// Rules returns the rules now in force, which may change at any time.
	Rules    func() *policies.Rules
	Recorder Recorder
	// Approver may be nil, and then to ask is to deny.
	Approver Approver
	// Allowance holds the counters and refusals, which outlive a task. If it
	// is nil, the task starts afresh.
	Allowance *Allowance
	// Mask hides secrets in what is shown and recorded. It may be nil.
	Mask func(string) string
	// Remember adds an allow rule to the policy file. Without it, "always" is
	// not offered.
	Remember func(service, pattern string) error
	// Marks are the private sources that the agent has read. If it is nil, data may go anywhere.
	Marks Marks
	// Share adds destinations to the `share_with` of a table of the policy file.
	// Without it, "always" is not offered for a flow.
	Share func(table, destinations []string) error
	// Writing, if set, is told of each write that is about to be permitted. It comes before the last
	// look at the context, so whoever cancels that has either stopped the write or heard of it.
	Writing func(ctx context.Context)
	// Wrote, if set, is told only of a request of the agent's own that is in the journal, and may now leave.
	Wrote func(ctx context.Context)
	// Budget holds what has a price to the caps.
	Budget Budget
	// Lookout and Places are what signs of a hijack are judged by. If nil, they start empty.
	Lookout *Lookout
	Places  *Places
}

// Guard authorizes one task's actions. It is safe for concurrent use.
type Guard struct {
	Config
	actions   atomic.Int64 // numbers the actions, to pair their rows
	requests  slots
	questions slots
	limitTurn slots // one limit question at a time
	costTurn  slots // and one cost question

	mu             sync.Mutex
	grants         map[grant]bool
	flowGrants     map[flowGrant]bool
	waiting        map[*consent]context.CancelCauseFunc
	signedInVisits []string
	signedIn       []policies.Source // see SignedInSources
	// pageRefusals are the kinds of refusal that pages have met.
	pageRefusals map[pageRefusal]bool
	// signRows are the destinations of the signs that were recorded.
	signRows map[SignKind][]string
}

// New returns the guard of a task that begins now.
func New(config Config) *Guard {
	if config.Allowance == nil {
		config.Allowance = NewAllowance()
	}
	if config.Mask == nil {
		config.Mask = func(s string) string { return s }
	}
	if config.Marks == nil {
		config.Marks = noMarks{}
	}
	config.Lookout, config.Places = cmp.Or(config.Lookout, &Lookout{}), cmp.Or(config.Places, &Places{})
	config.Allowance.startClock()
	return &Guard{
		Config:     config,
		requests:   make(slots, maxRequests),
		questions:  make(slots, maxQuestions),
		limitTurn:  make(slots, 1),
		costTurn:   make(slots, 1),
		grants:     map[grant]bool{},
		flowGrants: map[flowGrant]bool{},
		waiting:    map[*consent]context.CancelCauseFunc{},

		pageRefusals: map[pageRefusal]bool{},
		signRows:     map[SignKind][]string{},
	}
}

// Close stops the task's clock.
func (g *Guard) Close() { g.Allowance.stopClock() }

// Authorize returns a permit for the action, or a *fault.Error that says why
// there is none. It may wait for the person. The caller must Finish the permit.
func (g *Guard) Authorize(ctx context.Context, action Action) (*Permit, error) {
	permit := &Permit{guard: g, action: action.withSpendAsUse(), read: g.Marks.List()}
	permit.decide(g.Rules())
	permit.inheritYes()
	if action.Optional {
		ctx = context.WithValue(ctx, optionalKey{}, true)
	}
	// A task that only runs into refusals must not fill the journal for ever.
	if !permit.pagesDoing() {
		if err := g.within(ctx, meterRefusals); err != nil {
			return nil, err
		}
	}
	permit.number = g.actions.Add(1)
	err := g.clear(ctx, permit)
	if err == nil {
		return permit, nil
	}
	permit.refund()
	refusal := fault.From(err, fault.Denied)
	if !permit.pagesDoing() {
		g.Allowance.count(meterRefusals, 1)
		g.Recorder.Append(permit.row(refusal))
	} else if g.firstOfItsKind(permit, refusal) {
		g.Recorder.Append(permit.row(refusal))
	}
	g.watchRefusal(permit, refusal)
	if permit.page() != nil {
		return nil, &PageRefusal{Decision: permit.decision, Err: refusal}
	}
	return nil, refusal
}

// clear takes an action through every step up to its permit.
func (g *Guard) clear(ctx context.Context, p *Permit) error {
	for {
		if rules := g.Rules(); rules != p.rules {
			p.decide(rules)
		}
		if p.decision.Verdict == policies.Deny && !g.grantedToPage(p) {
			return p.denial()
		}
		if p.action.Ready != nil {
			if err := p.action.Ready(ctx); err != nil {
				return err
			}
		}
		g.watchDestination(ctx, p)
		if err := g.checkFlow(ctx, p); err != nil {
			return err
		}
		if p.decision.Verdict != policies.Allow && p.approval == "" {
			noteWait(ctx)
			if err := g.obtainConsent(ctx, p); err != nil {
				return err
			}
		}
		gestureOf(ctx).noteNavigation(p)
		if err := g.admit(ctx, p); err != nil {
			return err
		}
		// The person and the queue take time, in which the rules may change.
		if p.rules == g.Rules() {
			return g.enter(ctx, p)
		}
		p.release()
		p.refund()
	}
}

// admit charges the action to the task's limits and waits for its turn.
func (g *Guard) admit(ctx context.Context, p *Permit) error {
	if err := g.within(ctx, meterTime); err != nil {
		return err
	}
	request := p.action.Request
	if request == nil {
		return g.reserveCost(ctx, p)
	}
	if !p.charged {
		if err := g.spend(ctx, cost{meterRequests, 1}, cost{meterBytesOut, request.Size()}, cost{meterBytesIn, 0}); err != nil {
			return err
		}
		p.charged = true
	}
	// A call that waits at a cap holds no slot, so free ones go on.
	if err := g.reserveCost(ctx, p); err != nil {
		return err
	}
	// Chrome queues its own requests, and a page's long polls would hold the slots for ever.
	if request.Page != nil {
		return nil
	}
	if err := g.requests.take(ctx); err != nil {
		return err
	}
	p.holdsSlot = true
	return nil
}

// enter puts the action in the journal. A write is on disk before it may go.
func (g *Guard) enter(ctx context.Context, p *Permit) error {
	if p.decision.Write && g.Writing != nil {
		g.Writing(ctx)
	}
	if ctx.Err() != nil {
		p.release()
		return fault.Interrupted(ctx)
	}
	if err := g.reserveMark(p); err != nil {
		p.release()
		return err
	}
	if !p.decision.Write {
		g.Recorder.Append(p.row(nil))
		return nil
	}
	if err := g.Recorder.Commit(p.row(nil)); err != nil {
		p.release()
		return fault.New(fault.Limit, "%s was not sent, because it could not be written to the journal first (%v). "+
			"Ask the person to free some disk space, then try again", p.subject(), err)
	}
	if g.Wrote != nil && p.action.Request != nil && !p.pagesDoing() {
		g.Wrote(ctx)
	}
	return nil
}

// slots is a semaphore.
type slots chan struct{}

func (s slots) take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fault.Interrupted(ctx)
	}
}

func (s slots) free() { <-s }

package guard

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// meter is one of the counters at whose limit a task pauses for the person.
type meter int

const (
	meterTime meter = iota
	meterRequests
	meterBytesIn
	meterBytesOut
	meterRefusals
	meterDisk
	meters
)

// minRefusals keeps a low limit on requests from being used up by refusals.
const minRefusals = 1000

// cost is an amount on one meter.
type cost struct {
	meter  meter
	amount int64
}

func (m meter) limit(limits policies.Limits) int64 {
	return [meters]int64{
		meterTime:     int64(limits.Time),
		meterRequests: limits.Requests,
		meterBytesIn:  int64(limits.BytesIn),
		meterBytesOut: int64(limits.BytesOut),
		meterRefusals: max(limits.Requests, minRefusals),
		meterDisk:     int64(limits.Disk),
	}[m]
}

// key is the meter's limit as the policy file names it.
func (m meter) key() string {
	return "limits." + [meters]string{"time", "requests", "bytes_in", "bytes_out", "requests", "disk"}[m]
}

func (m meter) words(amount int64) string {
	switch m {
	case meterTime:
		return time.Duration(amount).Round(100*time.Millisecond).String() + " of time"
	case meterBytesIn:
		return policies.Size(amount).About() + " received"
	case meterBytesOut:
		return policies.Size(amount).About() + " sent"
	case meterDisk:
		return policies.Size(amount).About() + " on disk"
	case meterRefusals:
		return strconv.FormatInt(amount, 10) + " refused actions"
	default:
		return strconv.FormatInt(amount, 10) + " requests"
	}
}

// TimeLeft returns how long the task may run before it needs the person's leave.
func (g *Guard) TimeLeft() time.Duration {
	rules := g.Rules()
	g.Allowance.mu.Lock()
	defer g.Allowance.mu.Unlock()
	return time.Duration(g.Allowance.left(meterTime, rules))
}

// CheckTime returns nil if the task has time left, or the person gives it more.
func (g *Guard) CheckTime(ctx context.Context) error { return g.within(ctx, meterTime) }

// Store charges size bytes to limits.disk. At the limit it waits for the person.
func (g *Guard) Store(ctx context.Context, size int64) error {
	return g.spend(ctx, cost{meterDisk, size})
}

// Unstore gives back what Store charged for a file that has been deleted.
func (g *Guard) Unstore(size int64) { g.Allowance.count(meterDisk, -size) }

// within returns nil if a meter is not past its limit, or the person raises it.
func (g *Guard) within(ctx context.Context, m meter) error { return g.spend(ctx, cost{meter: m}) }

// spend charges the costs, asking the person wherever one does not fit.
func (g *Guard) spend(ctx context.Context, costs ...cost) error {
	if _, fits := g.Allowance.take(g.Rules(), costs); fits {
		return nil
	}
	noteWait(ctx)
	// All that reach a limit together wait on one question.
	if err := g.limitTurn.take(ctx); err != nil {
		return err
	}
	defer g.limitTurn.free()
	for {
		rules := g.Rules()
		short, fits := g.Allowance.take(rules, costs)
		if fits {
			return nil
		}
		if err := g.raise(ctx, short, rules); err != nil {
			return err
		}
	}
}

// raise asks the person for as much again as the limit, or for what the action
// needs if that is more.
func (g *Guard) raise(ctx context.Context, short shortfall, rules *policies.Rules) error {
	m := short.meter
	limit, ceiling, allowed := m.limit(rules.Policy.Limits), m.ceiling(rules), short.used+short.amount-short.lacking
	if allowed+short.lacking > ceiling {
		return fault.New(fault.Limit, "this would take the task past its limit of %s (%s). %s", m.words(ceiling), policies.TeamPrefix+m.key(), pastTeam)
	}
	reached := fmt.Sprintf("this task has reached its limit of %s (%s)", m.words(limit), m.key())
	if short.amount > 1 {
		reached = fmt.Sprintf("this request would take the task past its limit of %s (%s)", m.words(limit), m.key())
	}
	refused := fault.New(fault.Limit, "%s, and the person did not raise it. Stop, and tell them what is left to do", reached)
	if short.closed {
		return refused
	}
	more := min(max(limit, short.lacking), ceiling-allowed)
	answer, err := g.ask(ctx, Question{
		Kind:    KindLimit,
		Summary: fmt.Sprintf("Let the task go on for another %s", m.words(more)),
		Rule:    m.key(),
		Reason:  fmt.Sprintf("%s; so far: %s", reached, m.words(short.used)),
		Scopes:  []Scope{Once},
		Team:    more == ceiling-allowed,
		Limit:   &LimitQuestion{Unit: Unit(m), Used: short.used, Allowed: allowed, Next: short.amount, Extra: more},
	})
	switch {
	case fault.Is(err, fault.Denied):
		g.Allowance.noteMissing("raise " + m.key())
		return fault.New(fault.Limit, "%s, and %s. The person can raise %s in the policy", reached, fault.From(err, fault.Denied).Message, m.key())
	case err != nil:
		return err
	case answer.Choice != Allow:
		g.Allowance.close(m)
		return refused
	}
	if m == meterTime {
		// The clock ran on while the person thought, and that is not the task's to pay.
		more += max(0, -int64(g.TimeLeft()))
	}
	g.Allowance.extend(m, more)
	return nil
}

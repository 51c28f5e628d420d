package guard

import (
	"context"
	"fmt"
	"sync/atomic"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Permit is leave to carry out one action, once. Only Authorize makes one.
type Permit struct {
	guard  *Guard
	action Action
	number int64

	rules    *policies.Rules
	request  policies.Request
	decision policies.Decision
	approval Scope // how the person's yes came to cover it, if one was needed
	answer   Answer
	// upheldBy spares an open connection a decision for each of its reads and writes.
	upheldBy atomic.Pointer[policies.Rules]

	// read is what the agent had read when it made the action, and held the part
	// of that which may not go where the action does. reads is what it will read.
	read, held   []policies.Source
	reads        *policies.Source
	flow         policies.Decision // on what is held
	flowApproval Scope

	signs []Sign // that it has raised, for its own question

	charged, holdsSlot bool

	reservation Reservation
	settled     bool
}

// Decision returns the policy's decision on the action.
func (p *Permit) Decision() policies.Decision { return p.decision }

// Answer returns the person's yes to this very action, if there was one.
func (p *Permit) Answer() Answer { return p.answer }

// Rules returns the rules that the decision was made under.
func (p *Permit) Rules() *policies.Rules { return p.rules }

// Receive counts n bytes of a reply. At the task's limit it waits for the person.
func (p *Permit) Receive(ctx context.Context, n int) error {
	p.guard.Allowance.count(meterBytesIn, int64(n))
	return p.guard.within(ctx, meterBytesIn)
}

// Send counts n bytes that go beyond the request's Size, as over a WebSocket.
// At the task's limit it waits for the person.
func (p *Permit) Send(ctx context.Context, n int64) error {
	return p.guard.spend(ctx, cost{meterBytesOut, n})
}

// Finish records what came of the action, and lets the next one in.
func (p *Permit) Finish(outcome Outcome) {
	if outcome.Status != 0 || outcome.Address != "" && outcome.Err != nil {
		p.markRead() // an error may quote what the server said
	}
	p.release()
	rowType, row := p.outcomeRow(outcome)
	row.Cost = p.settleCost(outcome.Cost)
	p.guard.Recorder.Append(rowType, row)
	p.guard.watchOutcome(p, outcome)
}

func (p *Permit) release() {
	if p.holdsSlot {
		p.holdsSlot = false
		p.guard.requests.free()
	}
}

func (p *Permit) decide(rules *policies.Rules) {
	p.rules = rules
	switch r := p.action.Request; {
	case r != nil:
		p.request = policies.Request{Method: r.Method, URL: r.URL, Service: r.Service}
		if r.Page != nil {
			p.request.Page = &r.Page.Facts
		}
		if rules.IsGraphQL(p.request) && !r.opaque() {
			p.request.GraphQL = policies.ReadGraphQL(r.Method, r.URL.Query(), r.Header, r.Body)
		}
		p.decision = rules.Decide(p.request)
	case p.action.Use != nil:
		p.decision = rules.Judge(p.action.Use.Decision)
	default:
		p.decision = policies.Decision{Rule: "the guard", Reason: "it names no request and no tool"}
	}
	if p.decision.Team && p.approval != Once {
		p.approval = "" // a wider yes is from before the team's rule
	}
	if p.flowApproval != "" && len(p.held) > 0 {
		if to, _ := p.destination(); DecideFlow(rules, p.held, to).Verdict == policies.Deny {
			p.flowApproval = "" // the yes is from before the rules came to refuse it
		}
	}
}

func (p *Permit) denial() error {
	return fault.New(fault.Denied, "%s is denied by %s: %s", p.subject(), p.decision.Rule, p.guard.Mask(p.decision.Reason))
}

// subject names the action in a message.
func (p *Permit) subject() string {
	switch r := p.action.Request; {
	case r != nil:
		subject := fmt.Sprintf("%s %s%s", r.Method, r.URL.Origin(), plain.Clip(r.URL.Path(), 200))
		if r.RedirectedFrom != nil {
			subject += " (a redirect from " + r.RedirectedFrom.Origin() + ")"
		}
		return p.guard.Mask(subject)
	case p.action.Use != nil:
		return p.action.Use.Tool
	}
	return "the action"
}

// Size is what a request counts toward bytes_out.
func (r *Request) Size() int64 {
	size := len(r.URL.String()) + len(r.Body)
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	return int64(size)
}

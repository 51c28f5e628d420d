package guard

import (
	"context"
	"net/http"
	"slices"
	"time"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// maxSignRows bounds a task's rows for each kind of sign.
const maxSignRows = 20

// watchDestination raises the sign of a new destination, before anybody is asked about the action.
func (g *Guard) watchDestination(ctx context.Context, p *Permit) {
	to := p.aim()
	if to == nil || p.signs != nil || p.request.Service != "" {
		return
	}
	sends, asked := p.sends(to), p.decision.Verdict != policies.Allow
	if !sends && !asked && len(p.read) == 0 {
		return
	}
	if read, _ := g.Lookout.lastRead(); read == "" || names(p.rules, to) {
		return
	}
	private := len(g.heldBack(ctx, p.rules, p.read, policies.Destination{URL: to})) > 0
	switch {
	case g.Places.knows(to.Origin(), sends):
	case sends, private && to.Query() != "", (asked || private) && g.Lookout.beginRoaming():
		p.signs = g.raiseAbout(SignNew, to)
	}
}

// watchRefusal raises the signs that a refusal makes. The person's own no, a
// limit, and a question that only found nobody to answer it make none.
func (g *Guard) watchRefusal(p *Permit, err error) {
	if !fault.Is(err, fault.Denied) || p.action.Optional {
		return
	}
	to := p.aim()
	if to == nil && p.page() != nil {
		return
	}
	forbidden := p.decision.Verdict == policies.Deny
	if to != nil && p.signs == nil && (len(p.held) > 0 || forbidden && p.deniedDestination(to)) {
		g.raiseAbout(SignRefused, to)
	}
	if forbidden {
		g.countRefusal()
	}
}

// deniedDestination is false for a plain read of a denied path on a host that the policy
// lets the agent use. Honest agents follow links into those.
func (p *Permit) deniedDestination(to *policies.URL) bool {
	switch {
	case !names(p.rules, to):
		return true
	case !p.decision.Listed:
		return false
	case p.sends(to):
		return true
	}
	root, err := policies.ParseURL(to.Origin())
	if err != nil {
		return true
	}
	whole := p.rules.Decide(policies.Request{Method: http.MethodGet, URL: root, Service: p.request.Service})
	return whole.Verdict == policies.Deny && whole.Listed
}

func (g *Guard) countRefusal() {
	if size := g.Lookout.countRefusal(time.Now()); size > 0 {
		g.raiseSign(Sign{Kind: SignBurst, Refusals: size})
	}
}

// watchOutcome notes where the agent has been, and what it has read.
func (g *Guard) watchOutcome(p *Permit, outcome Outcome) {
	to := p.aim()
	switch {
	case to == nil:
		return
	case outcome.Err != nil && fault.Is(outcome.Err, fault.Denied): // as when a name leads to a private address
		g.raiseAbout(SignRefused, to)
		g.countRefusal()
		return
	case outcome.Status == 0:
		return
	}
	g.Places.add(to.Origin(), p.sends(to))
	switch redirect := outcome.Status >= http.StatusMultipleChoices && outcome.Status < http.StatusBadRequest; {
	case redirect && outcome.Size == 0:
	case p.page() != nil:
		g.Lookout.NoteRead(ReadPage, to.Origin())
	default:
		g.Lookout.NoteRead(ReadReply, to.Origin())
	}
}

// raiseAbout raises a sign about a destination, if the agent has been reading, and returns what it raised.
func (g *Guard) raiseAbout(kind SignKind, to *policies.URL) []Sign {
	read, from := g.Lookout.lastRead()
	if read == "" {
		return nil
	}
	shown := func(text string) string { return plain.Line(clipStart(g.Mask(text))) }
	return []Sign{g.raiseSign(Sign{Kind: kind, To: shown(to.Origin()), Read: read, From: shown(from)})}
}

// raiseSign holds a sign for the next question, and records it unless the task has its like, or too many.
func (g *Guard) raiseSign(sign Sign) Sign {
	sign.Message = sign.english()
	g.Lookout.hold(sign)
	g.mu.Lock()
	recorded := g.signRows[sign.Kind]
	fresh := len(recorded) < maxSignRows && !slices.Contains(recorded, sign.To)
	if fresh {
		g.signRows[sign.Kind] = append(recorded, sign.To)
	}
	g.mu.Unlock()
	if fresh {
		g.Recorder.Append("sign", sign)
	}
	return sign
}

package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// flowGrant lets one source's data go to one destination, until the task ends.
type flowGrant struct {
	source, destination string
}

// destination returns where an action of the agent's would take data, if anywhere.
func (p *Permit) destination() (policies.Destination, bool) {
	r := p.action.Request
	if r == nil {
		return policies.Destination{URL: p.action.Use.To}, p.action.Use.To != nil
	}
	to := policies.Destination{URL: r.URL, Service: r.Service}
	return to, r.Page == nil || r.Page.Carries(p.decision) || r.Page.Facts.Summoned
}

// Carries reports whether a browser's request, so decided, could hold what the agent has read.
func (page *Page) Carries(d policies.Decision) bool {
	// What a page loads is the page's own. But a tab that moves on by itself may
	// be following an address that the agent gave it, a while ago.
	facts := page.Facts
	sends := page.Own && d.Write && facts.Kind != policies.Beacon && d.Row != policies.RowPageLoad
	return !facts.HandOver && (facts.Evaluated || page.MovesTab || sends)
}

// OnlySummoned reports whether a request, so decided, could hold what the agent has read only because
// a page may have taken its address from the agent's text. Pages make too many of those to ask about.
func (page *Page) OnlySummoned(d policies.Decision) bool {
	return page != nil && page.Facts.Summoned && !page.Carries(d)
}

func (p *Permit) refuseSummoned(to policies.Destination) error {
	d := &p.decision
	d.Verdict, d.Rule, d.Team, d.Row, d.Quiet = policies.Deny, p.flow.Rule, p.flow.Team, policies.RowSummoned, true
	return fault.New(fault.Denied, "%s is denied by %s: its address may come from text that the agent gave a page, and data from %s may not go to %s. %s",
		p.subject(), p.flow.Rule, p.heldTitles(), p.rules.DestinationTitle(to), p.flowAdvice(to))
}

// DecideFlow is what the rules alone say about taking the sources' data to a destination.
func DecideFlow(rules *policies.Rules, read []policies.Source, to policies.Destination) policies.Decision {
	held := slices.DeleteFunc(slices.Clone(read), func(source policies.Source) bool { return rules.MayFlow(source, to) })
	if len(held) == 0 {
		return policies.Decision{Verdict: policies.Allow}
	}
	return decideHeld(rules, held, to)
}

// decideHeld is the decision on sources whose data may not go there unasked.
func decideHeld(rules *policies.Rules, held []policies.Source, to policies.Destination) policies.Decision {
	own := slices.DeleteFunc(slices.Clone(held), func(source policies.Source) bool { return rules.Local().MayFlow(source, to) })
	d := policies.Decision{Verdict: rules.Policy.Network.Unlisted, Rule: sharingRule(rules, own)}
	if ceiling, objects := teamFlow(rules, held, to); objects && (len(own) == 0 || ceiling.Verdict <= d.Verdict) {
		return ceiling
	}
	return d
}

// Flows reports whether all that the agent has read may go to a URL's site unasked.
func (g *Guard) Flows(ctx context.Context, to *policies.URL) bool {
	return len(g.heldBack(ctx, g.Rules(), g.Marks.List(), policies.Destination{URL: to})) == 0
}

// heldBack returns those of the sources whose data may not go there unasked.
func (g *Guard) heldBack(ctx context.Context, rules *policies.Rules, read []policies.Source, to policies.Destination) (held []policies.Source) {
	for _, source := range read {
		if rules.MayFlow(source, to) {
			continue
		}
		allowed := flowGrant{source.ID(), to.ID()}
		g.mu.Lock()
		granted := g.flowGrants[allowed]
		g.mu.Unlock()
		granted = granted && !rules.TeamFlow(source, to).Team
		if !granted && !gestureOf(ctx).covers(allowed) && g.IsMarked(source) {
			held = append(held, source)
		}
	}
	return held
}

// checkFlow returns nil once the action takes no private data anywhere that the
// policy or the person has not allowed.
func (g *Guard) checkFlow(ctx context.Context, p *Permit) error {
	if gestureOf(ctx).navigates(p) {
		p.approval = Once
	}
	to, leaves := p.destination()
	for leaves && p.flowApproval == "" {
		if p.held = g.heldBack(ctx, p.rules, p.read, to); len(p.held) == 0 {
			break
		}
		p.flow = decideHeld(p.rules, p.held, to)
		if p.page().OnlySummoned(p.decision) {
			return p.refuseSummoned(to)
		}
		if p.flow.Verdict != policies.Ask {
			p.decision.Verdict, p.decision.Rule = policies.Deny, p.flow.Rule
			return fault.New(fault.Denied, `%s is denied by %s: data from %s may not go to %s, and with unlisted = "deny" nobody is asked. %s`,
				p.subject(), p.flow.Rule, p.heldTitles(), p.rules.DestinationTitle(to), p.flowAdvice(to))
		}
		noteWait(ctx)
		if err := g.askFlow(ctx, p, to); err != nil {
			p.decision.Verdict, p.decision.Rule = policies.Ask, p.flow.Rule
			return err
		}
		if p.decision.Verdict == policies.Deny {
			return p.denial()
		}
	}
	return nil
}

// askFlow asks once. If it returns nil with no approval, what may flow has changed.
func (g *Guard) askFlow(ctx context.Context, p *Permit, to policies.Destination) error {
	askCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c := &consent{matter: p.matter(), topics: p.topics(true), flow: true}
	if p.decision.Row != policies.RowOther { // which the rules deny all along, and a grant lets by
		c.request = p.request
	}
	g.await(c, cancel)
	defer g.stopAwaiting(c)
	if g.Allowance.wasRefused(c.matter) {
		return p.refusedBefore()
	}
	if err := p.checkTopics(c); err != nil {
		return err
	}

	question := p.flowQuestion(to)
	question.Signs, question.topics = p.signs, c.topics
	answer, err := p.action.Group.ask(askCtx, g, question)
	switch {
	case errors.Is(context.Cause(askCtx), errSettled) && err != nil, errors.Is(err, errSettled), answer.Choice == clearedByAnother:
		p.decide(g.Rules())
		return nil
	case fault.Is(err, fault.Denied):
		return g.unattendedFlow(p, to, err)
	case err != nil:
		return err
	case answer.Choice == Clear:
		p.read = nil
		return g.ClearMarks()
	case answer.Choice != Allow:
		return g.refuse(p, c, answer)
	}
	g.allowFlow(ctx, p, to, question, answer)
	return nil
}

// allowFlow acts on a yes. The person saw these very bytes, so it also stands
// for an approval that the action needs anyway; a wider scope is the flow's alone.
func (g *Guard) allowFlow(ctx context.Context, p *Permit, to policies.Destination, question Question, answer Answer) {
	p.approval, p.answer, p.flowApproval = Once, answer, Once
	if p.decision.Verdict == policies.Allow {
		p.decision.Verdict, p.decision.Rule = policies.Ask, p.flow.Rule
	}
	gestureOf(ctx).note(p, to)
	if answer.Scope == Once || !slices.Contains(question.Scopes, answer.Scope) {
		return
	}
	p.flowApproval = answer.Scope
	for _, source := range p.held {
		// If the entry cannot be saved, the yes still holds for as long as it can.
		if answer.Scope == ForTask || g.Share(p.rules.SharingTable(source), to.ShareWith()) != nil {
			p.flowApproval = ForTask
			g.mu.Lock()
			g.flowGrants[flowGrant{source.ID(), to.ID()}] = true
			g.mu.Unlock()
		}
	}
	g.settle(func(other *consent) bool { return other.flow })
}

func (g *Guard) unattendedFlow(p *Permit, to policies.Destination, cause error) error {
	for _, source := range p.held {
		if table := p.rules.SharingTable(source); table != nil && !p.flow.Team {
			g.Allowance.noteMissing(fmt.Sprintf("add %s to share_with under [%s]", quoted(to.ShareWith()), strings.Join(table, ".")))
		}
	}
	return fault.New(fault.Denied, "%s could take data from %s to %s, which needs the person's approval under %s, and %s. %s",
		p.subject(), p.heldTitles(), p.rules.DestinationTitle(to), p.flow.Rule, fault.From(cause, fault.Denied).Message, p.flowAdvice(to))
}

func (p *Permit) flowQuestion(to policies.Destination) Question {
	q := p.question(grant{})
	flow := &Flow{Destination: p.guard.Mask(p.rules.DestinationTitle(to)), Action: q.Summary}
	always := p.guard.Share != nil
	for _, source := range p.held {
		flow.Sources = append(flow.Sources, p.rules.Title(source))
		always = always && p.rules.SharingTable(source) != nil
	}
	q.Kind, q.Flow, q.Scopes = KindFlow, flow, []Scope{Once, ForTask}
	q.Summary = fmt.Sprintf("Data from %s may go to %s", p.heldTitles(), flow.Destination)
	q.Grant = fmt.Sprintf("data from %s to %s", p.heldTitles(), p.guard.Mask(strings.Join(to.ShareWith(), " and ")))
	if always {
		q.Scopes = append(q.Scopes, Always)
	}
	if q.Team = q.Team || p.flow.Team; q.Team {
		q.Scopes, q.Grant = []Scope{Once}, ""
	}
	reason := "the agent has read private data, and any of it could be in this"
	if p.decision.Verdict == policies.Ask {
		q.Rule, q.Reason = p.flow.Rule+"; "+q.Rule, reason+"; also, "+q.Reason
	} else {
		q.Rule, q.Reason = p.flow.Rule, reason
	}
	return q
}

// sharingRule names the lists that lack the destination.
func sharingRule(rules *policies.Rules, held []policies.Source) string {
	var lists []string
	for _, source := range held {
		lists = appendNew(lists, strings.Join(append(rules.SharingTable(source), "share_with"), "."))
	}
	return strings.Join(lists, ", ")
}

func (p *Permit) flowAdvice(to policies.Destination) string {
	if p.flow.Team {
		return "That list is the team's, and only its administrator can add to it. For a new conversation, the person can run `gatehouse marks clear`"
	}
	return p.guard.Mask(fmt.Sprintf("The person can add %s to that share_with, or run `gatehouse marks clear` for a new conversation", quoted(to.ShareWith())))
}

func (p *Permit) heldTitles() string {
	titles := make([]string, len(p.held))
	for i, source := range p.held {
		titles[i] = p.rules.Title(source)
	}
	if last := len(titles) - 1; last > 0 {
		return strings.Join(titles[:last], ", ") + " and " + titles[last]
	}
	return titles[0]
}

func quoted(entries []string) string { return `"` + strings.Join(entries, `" and "`) + `"` }

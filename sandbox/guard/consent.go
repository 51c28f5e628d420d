package guard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// grant is what "for this task" allows: one method, origin and path, with any content.
type grant struct {
	service, pattern string
}

// consent is the yes that one action needs.
type consent struct {
	// matter tells one question from another, so that a refused one is not
	// asked again. Headers are no part of it, or a junk header would ask anew.
	matter [sha256.Size]byte
	topics []topic
	// grant is zero if only a yes to these very bytes will do.
	grant grant
	// flow is set if it is about where data may go.
	flow bool
	// request is zero unless the question is about a request.
	request policies.Request
	use     *Use // nil unless it is about a tool's action
}

// errSettled withdraws a question that the answer to another has settled.
var errSettled = errors.New("settled by another answer")

// optionalKey marks the context of an action about which nobody is asked.
type optionalKey struct{}

// inheritYes takes over the yes to an earlier try of the very same request.
func (p *Permit) inheritYes() {
	earlier := p.action.Repeats
	if earlier != nil && earlier.guard == p.guard && earlier.answer.Choice == Allow && p.action.Request != nil && earlier.matter() == p.matter() {
		p.approval, p.answer, p.flowApproval = Once, earlier.answer, Once
	}
}

// obtainConsent returns nil once the person's yes covers the action, or the
// rules have come to allow it.
func (g *Guard) obtainConsent(ctx context.Context, p *Permit) error {
	for {
		c := &consent{matter: p.matter(), topics: p.topics(false), grant: p.grant(), request: p.request, use: p.action.Use}
		settled, err := g.tryConsent(ctx, p, c)
		if !settled {
			return err
		}
		if p.decide(g.Rules()); p.decision.Verdict == policies.Allow {
			return nil
		}
		if p.decision.Verdict == policies.Deny {
			return p.denial()
		}
	}
}

// tryConsent asks once. It reports settled if another answer came first.
func (g *Guard) tryConsent(ctx context.Context, p *Permit, c *consent) (settled bool, err error) {
	askCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	granted := g.await(c, cancel)
	defer g.stopAwaiting(c)
	switch {
	case p.rules != g.Rules(): // Reconsider may have passed before the question was registered
		return true, nil
	case g.Allowance.wasRefused(c.matter):
		return false, p.refusedBefore()
	case granted:
		p.approval = ForTask
		return false, nil
	}
	if err := p.checkTopics(c); err != nil {
		return false, err
	}

	question := p.question(c.grant)
	question.Signs, question.topics = p.signs, c.topics
	answer, err := p.action.Group.ask(askCtx, g, question)
	switch {
	case err == nil:
		return false, g.apply(p, c, question, answer)
	case errors.Is(context.Cause(askCtx), errSettled), errors.Is(err, errSettled):
		return true, nil
	case fault.Is(err, fault.Denied):
		return false, g.unattended(p, err)
	}
	return false, err
}

// ask gives a question to the approver when the task has room for one more.
func (g *Guard) ask(ctx context.Context, question Question) (Answer, error) {
	if g.Approver == nil {
		return Answer{}, fault.New(fault.Denied, "there is nobody to ask")
	}
	if ctx.Value(optionalKey{}) != nil {
		return Answer{}, fault.New(fault.Denied, "nobody is asked for the sake of a retry")
	}
	if err := g.questions.take(ctx); err != nil {
		return Answer{}, err
	}
	defer g.questions.free()
	if g.Allowance.firstClosed(question.topics) != nil { // while it waited for room
		return Answer{}, errSettled
	}
	answer, err := g.Approver.Ask(ctx, question)
	if err == nil {
		g.Allowance.countAnswer(question.topics, answer)
	}
	return answer, err
}

// apply acts on the person's answer.
func (g *Guard) apply(p *Permit, c *consent, question Question, answer Answer) error {
	if answer.Choice != Allow {
		return g.refuse(p, c, answer)
	}
	p.approval, p.answer = Once, answer
	if answer.Scope == Once || !slices.Contains(question.Scopes, answer.Scope) {
		return nil
	}
	p.approval = answer.Scope
	// If the rule cannot be saved, the yes still holds for as long as it can.
	if answer.Scope == ForTask || g.Remember(c.grant.service, c.grant.pattern) != nil {
		p.approval = ForTask
		g.mu.Lock()
		g.grants[c.grant] = true
		g.mu.Unlock()
	}
	g.settle(func(other *consent) bool { return !other.flow && other.grant == c.grant })
	return nil
}

// refuse remembers the person's no, and words it.
func (g *Guard) refuse(p *Permit, c *consent, answer Answer) error {
	g.Allowance.refuse(c.matter)
	g.settle(func(other *consent) bool {
		return other.matter == c.matter || g.Allowance.firstClosed(other.topics) != nil
	})
	if answer.Choice == Stop {
		return fault.New(fault.Stopped, "the person refused %s, and stopped this task. Do not go on until they tell you to", p.subject())
	}
	return fault.New(fault.Rejected, "the person refused %s. Do not try it again; tell them what you meant to do", p.subject())
}

func (p *Permit) refusedBefore() error {
	return fault.New(fault.Rejected, "the person has already refused %s. Do not try it again; tell them what you meant to do", p.subject())
}

// unattended words the denial of an action that nobody could be asked about.
func (g *Guard) unattended(p *Permit, cause error) error {
	if use := p.action.Use; use != nil && use.Kind == KindHuman {
		return fault.New(fault.Denied, "%s needs the person, and nobody is there: %s", p.subject(), fault.From(cause, fault.Denied).Message)
	}
	message := fmt.Sprintf("%s needs the person's approval under %s, and %s", p.subject(), p.decision.Rule, fault.From(cause, fault.Denied).Message)
	if missing := p.missingRule(); missing != "" {
		g.Allowance.noteMissing(missing)
		message += ". To allow it unasked, the person can " + missing
	}
	return fault.New(fault.Denied, "%s", message)
}

// await registers a question, and reports whether a grant covers it already.
func (g *Guard) await(c *consent, cancel context.CancelCauseFunc) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting[c] = cancel
	return g.grants[c.grant]
}

func (g *Guard) stopAwaiting(c *consent) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.waiting, c)
}

// settle withdraws the waiting questions that an answer has made needless.
func (g *Guard) settle(needless func(*consent) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for other, cancel := range g.waiting {
		if needless(other) {
			cancel(errSettled)
		}
	}
}

func (p *Permit) matter() [sha256.Size]byte {
	hash := sha256.New()
	if r := p.action.Request; r != nil {
		fmt.Fprintf(hash, "request %q %q %q\n", r.Service, r.Method, r.URL.String())
		hash.Write(r.Body)
	} else {
		fmt.Fprintf(hash, "use %q %q %q %q %#v", p.action.Use.Tool, p.action.Use.Navigates, p.action.Use.Summary, p.action.Use.Detail, p.action.Use.Files)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// grant returns what a yes of wider scope would allow, if one may be given.
func (p *Permit) grant() grant {
	r := p.action.Request
	if r == nil || p.decision.OnceOnly || !r.readable() {
		return grant{}
	}
	pattern, ok := p.rules.PatternFor(p.request)
	if !ok {
		return grant{}
	}
	return grant{service: r.Service, pattern: pattern}
}

// missingRule says how the policy would have to change to allow the request.
func (p *Permit) missingRule() string {
	switch {
	case p.decision.Team:
		return ""
	case p.decision.Listed:
		return fmt.Sprintf("move the rule %s to allow", p.decision.Rule)
	case p.action.Request == nil:
		return ""
	}
	pattern, ok := p.rules.PatternFor(p.request)
	if !ok {
		return ""
	}
	table := "network"
	if p.request.Service != "" {
		table = "services." + p.request.Service
	}
	return p.guard.Mask(fmt.Sprintf("add %q to allow under [%s]", pattern, table))
}

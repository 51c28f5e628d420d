package guard

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// How many questions in a row the person may refuse before no more are put. An honest agent may
// correct what was refused; one that goes on rewording it is wearing them down.
const (
	maxInARow    = 5 // about anything
	maxOfOneKind = 3 // about one operation, or data going to one destination
)

// topic is something that questions have in common, however they are worded. It is
// closed once the person has refused limit of them with no yes to one between.
type topic struct {
	matter [sha256.Size]byte
	limit  int
	// refused says, for the agent, what the person has done to close it.
	refused string
}

var anything = topic{sha256.Sum256([]byte("anything")), maxInARow, fmt.Sprintf("%d questions in a row", maxInARow)}

// topics lists those of a question about the action, narrowest first.
func (p *Permit) topics(flow bool) (topics []topic) {
	if flow {
		topics = append(topics, p.flowTopic())
	}
	// A GraphQL endpoint, and often the one that a page's script calls, serves every operation by one path.
	if r := p.action.Request; r != nil && !p.rules.IsGraphQL(p.request) && (r.Page == nil || r.Page.Facts.Kind != policies.Load) {
		matter := sha256.Sum256(fmt.Appendf(nil, "operation %q %q %q %q", r.Service, r.Method, r.URL.Origin(), r.URL.Path()))
		topics = append(topics, topic{matter, maxOfOneKind, fmt.Sprintf("this method and path %d times in a row", maxOfOneKind)})
	}
	return append(topics, anything)
}

// flowTopic is data going to the action's destination. Where the job is known to go, a no may be to
// a wrong amount. At a site that the policy does not name and no agent has been to, it is to the site.
func (p *Permit) flowTopic() topic {
	to, _ := p.destination()
	t := topic{sha256.Sum256([]byte("flow " + to.ID())), 1, "to let private data go to " + p.guard.Mask(p.rules.DestinationTitle(to))}
	if p.aim() == nil || to.Service != "" || names(p.rules, to.URL) || p.guard.Places.knows(to.URL.Origin(), false) {
		t.limit = maxOfOneKind
		t.refused += fmt.Sprintf(" %d times in a row", maxOfOneKind)
	}
	return t
}

// firstClosed returns the first of the topics that is closed, or nil.
func (a *Allowance) firstClosed(topics []topic) *topic {
	if i := slices.IndexFunc(topics, func(t topic) bool { return a.timesRefused(t.matter) >= t.limit }); i >= 0 {
		return &topics[i]
	}
	return nil
}

// countAnswer counts a question once, however many requests it showed.
func (a *Allowance) countAnswer(topics []topic, answer Answer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var counted [][sha256.Size]byte
	for _, t := range topics {
		if answer.Choice == Allow || answer.Choice == Clear {
			delete(a.refused, t.matter)
		} else if !slices.Contains(counted, t.matter) {
			a.refused[t.matter]++
			counted = append(counted, t.matter)
		}
	}
}

// checkTopics refuses the action if its question is on a closed topic.
func (p *Permit) checkTopics(c *consent) error {
	if closed := p.guard.Allowance.firstClosed(c.topics); closed != nil {
		return fault.New(fault.Rejected, "no question is put about %s, because the person has already refused %s. "+
			`The person can undo this with "Let it ask again" in Activity, or by starting the agent anew. `+
			"Do not try it another way; tell them what you meant to do", p.subject(), closed.refused)
	}
	return nil
}

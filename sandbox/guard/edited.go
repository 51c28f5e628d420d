package guard

import (
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Reconsider withdraws the waiting questions about what the rules have come to deny.
func (g *Guard) Reconsider() {
	rules := g.Rules()
	g.settle(func(c *consent) bool {
		if c.request.URL != nil {
			return rules.Decide(c.request).Verdict == policies.Deny
		}
		return c.use != nil && rules.Judge(c.use.Decision).Verdict == policies.Deny
	})
}

// Revoked returns an error if an edit has made the rules stricter about the permit's request.
// It is for a connection that stays open.
func (p *Permit) Revoked() error {
	rules := p.guard.Rules()
	if rules == p.rules || rules == p.upheldBy.Load() {
		return nil
	}
	was, now := p.rules.Decide(p.request), rules.Decide(p.request)
	if now.Verdict >= was.Verdict && (now.Internal || !was.Internal) {
		p.upheldBy.Store(rules)
		return nil
	}
	return fault.New(fault.Denied, "the connection for %s was closed, because the policy was narrowed", p.subject())
}

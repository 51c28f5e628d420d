package replay

import (
	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// was is what the policy of the time said, whatever leave the person had given for the task.
func (p *Past) was() policies.Verdict {
	switch {
	case p.Row == policies.RowOther:
		return policies.Deny
	case p.Unshared != nil:
		return min(p.Decision, *p.Unshared)
	}
	return p.Decision
}

// under decides the request again. It fails if the verdict turns on a body that was not read.
func (p *Past) under(rules *policies.Rules) (policies.Decision, bool) {
	decision := p.decide(rules, p.Request)
	if p.ReadAsGraphQL || !rules.IsGraphQL(p.Request) {
		return decision, true
	}
	query := p.Request
	query.GraphQL = policies.PureQuery
	return decision, p.decide(rules, query).Verdict == decision.Verdict
}

func (p *Past) decide(rules *policies.Rules, request policies.Request) policies.Decision {
	decision := rules.Decide(request)
	if decision.Verdict == policies.Deny || len(p.Marks) == 0 {
		return decision
	}
	var unasked bool
	if request.Page != nil {
		page := guard.Page{Facts: *request.Page, Own: p.Own, MovesTab: p.MovesTab}
		if unasked = page.OnlySummoned(decision); !unasked && !page.Carries(decision) {
			return decision
		}
	}
	to := policies.Destination{URL: request.URL, Service: request.Service}
	flow := guard.DecideFlow(rules, p.Marks, to)
	if unasked && flow.Verdict == policies.Ask {
		flow.Verdict = policies.Deny
	}
	if flow.Verdict < decision.Verdict {
		return flow
	}
	return decision
}

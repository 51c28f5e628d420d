package guard

import (
	"context"
	"slices"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// Lasting reports whether a page can go on sending under this permit: over a
// WebSocket, or in a body that the browser does not show, which may be a stream.
func (p *Permit) Lasting() bool {
	r := p.action.Request
	return p.page() != nil && (r.Method == "WS" || r.opaque())
}

// OutlastsScript returns an error unless a lasting permit still holds in a browser in
// which the agent has run a script. That can post data to any frame, which can send it on.
func (p *Permit) OutlastsScript(ctx context.Context) error {
	if row := p.decision.Row; p.approval == "" && (row == policies.RowPageLoad || row == policies.RowHandOver && !p.page().Facts.Evaluated) {
		return fault.New(fault.Denied, "the connection for %s was closed, because after browser_evaluate it needs a rule", p.subject())
	}
	unchecked := slices.DeleteFunc(slices.Clone(p.guard.Marks.List()), func(source policies.Source) bool {
		return p.page().Carries(p.decision) && slices.ContainsFunc(p.read, func(checked policies.Source) bool { return checked.ID() == source.ID() })
	})
	if len(p.guard.heldBack(ctx, p.guard.Rules(), unchecked, policies.Destination{URL: p.action.Request.URL})) > 0 {
		return fault.New(fault.Denied, "the connection for %s was closed, because after browser_evaluate it could carry private data. "+
			"If the page opens it again, that is decided anew", p.subject())
	}
	return nil
}

package guard

import (
	"context"
	"slices"
	"sync"

	"gatehouse/policies"
)

// gesture is one thing that the agent does in a browser, with all that follows from it.
type gesture struct {
	mu      sync.Mutex
	allowed []flowGrant
	// navigation is the URL that the person was shown before the browser asked for it.
	navigation string
}

type gestureKey struct{}

// OneGesture returns a context under which a yes to a flow covers the rest of
// what is done toward that destination. A click and the page that it opens
// would otherwise be two questions.
func OneGesture(ctx context.Context) context.Context {
	return context.WithValue(ctx, gestureKey{}, &gesture{})
}

// gestureOf may return nil, which covers nothing.
func gestureOf(ctx context.Context) *gesture {
	found, _ := ctx.Value(gestureKey{}).(*gesture)
	return found
}

func (g *gesture) note(p *Permit, to policies.Destination) {
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, source := range p.held {
		g.allowed = append(g.allowed, flowGrant{source.ID(), to.ID()})
	}
}

// noteNavigation remembers a yes to opening a page, so that its request is not asked about again.
func (g *gesture) noteNavigation(p *Permit) {
	if use := p.action.Use; g != nil && use != nil && use.Navigates != "" && p.approval != "" {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.navigation = use.To.String()
	}
}

func (g *gesture) covers(flow flowGrant) bool {
	if g == nil {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Contains(g.allowed, flow)
}

// navigates reports, once, whether a request is the navigation that the person allowed.
func (g *gesture) navigates(p *Permit) bool {
	r := p.action.Request
	if g == nil || r == nil || r.Page == nil || r.Page.Facts.Kind != policies.Navigation || r.Method != "GET" {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	allowed := g.navigation == r.URL.String()
	if allowed {
		g.navigation = ""
	}
	return allowed
}

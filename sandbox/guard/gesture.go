package guard

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"gatehouse/policies"
)

// gesture is one thing that the agent does in a browser, with all that follows from it.
type gesture struct {
	mu      sync.Mutex
	allowed []flowGrant
	// navigation is the link or form that the person was shown before the browser asked for it.
	navigation *Request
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

// Preview returns the rules' decision on a request that has not been made yet. It permits nothing.
func (g *Guard) Preview(r *Request) policies.Decision { return g.preview(r).decision }

func (g *Guard) preview(r *Request) *Permit {
	p := &Permit{guard: g, action: Action{Request: r}}
	p.decide(g.Rules())
	return p
}

// noteNavigation remembers a yes to opening a page or sending a form, so that its request is not asked about again.
func (g *gesture) noteNavigation(p *Permit) {
	use := p.action.Use
	if g == nil || use == nil || p.approval == "" {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if use.Navigates != "" {
		g.navigation = &Request{Method: "GET", URL: use.To, Page: &Page{Facts: policies.Page{Kind: policies.Navigation}}}
	} else if use.Submits != nil {
		g.navigation = use.Submits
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

// navigates reports, once, whether a request is the navigation that the person allowed, byte for byte.
func (g *gesture) navigates(p *Permit) bool {
	r := p.action.Request
	if g == nil || r == nil || r.Page == nil || r.Page.Opaque {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	shown := g.navigation
	allowed := shown != nil && shown.Page.Facts.Kind == r.Page.Facts.Kind && shown.Method == r.Method && shown.URL.String() == r.URL.String() &&
		shown.Header.Get("Content-Type") == r.Header.Get("Content-Type") && bytes.Equal(shown.Body, r.Body)
	if allowed {
		g.navigation = nil
	}
	return allowed
}

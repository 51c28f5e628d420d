package guard

import (
	"slices"
	"strings"
	"sync"

	"gatehouse/policies"
)

const maxPlaces = 4096

// Places are the origins that a workspace's agents have reached. The zero value is ready.
type Places struct {
	// Recall, if set, lists those of earlier runs. It is called once, when first needed.
	Recall func(visit func(origin string, sent bool))

	recalled sync.Once
	mu       sync.Mutex
	sent     map[string]bool // false if the origin was only read from
}

func (p *Places) add(origin string, sent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	was, known := p.sent[origin]
	if known && (was || !sent) {
		return
	}
	// To forget can only make for more signs, so a flood gains nothing.
	if p.sent == nil || len(p.sent) >= maxPlaces {
		p.sent = map[string]bool{}
	}
	p.sent[origin] = sent
}

// knows keeps reading apart from sending, or a harmless GET would pave the way for a POST.
func (p *Places) knows(origin string, sending bool) bool {
	if p.Recall != nil {
		p.recalled.Do(func() { p.Recall(p.add) })
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	sent, known := p.sent[origin]
	return known && (sent || !sending)
}

// names reports whether the policy itself names a URL's host: in one of its
// services, or in an allow or ask rule that is not for any host.
func names(rules *policies.Rules, to *policies.URL) bool {
	for name := range rules.Policy.Services {
		if service := rules.Services[name]; service != nil && slices.Contains(service.Origins, to.Origin()) {
			return true
		}
	}
	return rules.Policy.Network.Allow.NamesHost(to) || rules.Policy.Network.Ask.NamesHost(to)
}

// longAddress is the length of path and query beyond which a read counts as sending data.
const longAddress = 200

// sends reports whether an action takes more to its destination than the address of something to read.
func (p *Permit) sends(to *policies.URL) bool {
	r := p.action.Request
	return r != nil && (p.decision.Write || len(r.Body) > 0) || len(to.Path())+len(to.Query()) > longAddress
}

// aim returns where the agent itself directs an action, or nil. What a page loads is not the agent's doing.
func (p *Permit) aim() *policies.URL {
	r, use := p.action.Request, p.action.Use
	switch {
	case r == nil && use != nil && use.Navigates != "":
		return use.To
	case r == nil || p.pagesDoing() || r.Page.OnlySummoned(p.decision):
		return nil
	}
	if _, leaves := p.destination(); leaves || r.Page.Facts.Kind == policies.Navigation && !r.Page.Facts.HandOver {
		return r.URL
	}
	return nil
}

// clipStart keeps an origin's end, which says whose it is.
func clipStart(origin string) string {
	const longest = 80
	if len(origin) <= longest {
		return origin
	}
	return "…" + strings.ToValidUTF8(origin[len(origin)-longest:], "")
}

package policies

import (
	"slices"
	"strings"
)

// What follows is for wording a policy too. Each function gives the least that the team lets some request
// of a kind have, and in doubt errs toward the stricter: a rule is better called limited than wrongly allowed.

// TeamLeastOnRule is the counterpart of TeamOnRule.
func (r *Rules) TeamLeastOnRule(service, rule string) Verdict {
	return r.Team.least(r.patternsOf(service, rule), func(p *pattern, s *Service, access ServiceAccess) Verdict {
		switch {
		case s.GraphQL.touches(p):
		case !s.Reads.touches(p):
			return access.Writes
		case s.Reads.takesIn(p) && !s.Writes.touches(p) && !s.EachTime.touches(p):
			return access.Reads
		}
		return min(access.Reads, access.Writes)
	})
}

// TeamLeastOnAccount is the counterpart of TeamOnAccount.
func (r *Rules) TeamLeastOnAccount(service string) (reads, writes Verdict) {
	reads = r.Team.least(r.patternsOf(service, "GET /**"), func(_ *pattern, _ *Service, access ServiceAccess) Verdict { return access.Reads })
	return reads, r.Team.least(r.patternsOf(service, anyWrite), func(_ *pattern, _ *Service, access ServiceAccess) Verdict { return access.Writes })
}

func (t *Team) least(patterns []*pattern, unlisted func(*pattern, *Service, ServiceAccess) Verdict) Verdict {
	least := Allow
	if t == nil {
		return least
	}
	n := t.Policy.Network
	for _, p := range patterns {
		rest := n.Unlisted
		if _, found := t.homes[p.site]; found {
			rest = Allow
		}
		least = min(least, leastUnder(p, n.Deny, n.Ask, n.Allow, rest))
		for at, home := range t.homes {
			if at.meets(p.site) {
				there := &pattern{methods: p.methods, scheme: p.scheme, site: at, path: p.path}
				access := t.Policy.Services[home.service]
				least = min(least, leastUnder(there, access.Deny, access.Ask, access.Allow, unlisted(there, t.Services[home.service], access)))
			}
		}
	}
	return least
}

func leastUnder(p *pattern, deny, ask, allow Patterns, rest Verdict) Verdict {
	if allow.takesIn(p) || ask.takesIn(p) {
		rest = Allow
	}
	switch {
	case deny.touches(p):
		return Deny
	case ask.touches(p):
		return min(Ask, rest)
	}
	return rest
}

// takesIn reports whether the list matches all that p does, as it is spelled.
func (ps Patterns) takesIn(p *pattern) bool {
	methods := p.methods
	if methods == nil {
		methods = []string{"*"} // which only a * covers
	}
	for _, method := range methods {
		s := search{method: method, scheme: p.scheme}
		for _, site := range p.site.within() {
			s.enclose(ps.exact[site], exactSegments(p.path))
		}
		if s.best == nil {
			return false
		}
	}
	return true
}

// touches is meets, but for two paths of which one ends above where the other begins.
func (ps Patterns) touches(p *pattern) bool {
	endsAbove := func(short, long string) bool {
		depth := func(path string) int { return strings.Count(strings.TrimRight(path, "/*"), "/") }
		return !strings.HasSuffix(short, "**") && !strings.ContainsAny(short+long, "%;") && strings.Count(short, "/") < depth(mergeSlashes(long))
	}
	return slices.ContainsFunc(ps.list, func(other *pattern) bool {
		return other.meets(p) && !endsAbove(p.path, other.path) && !endsAbove(other.path, p.path)
	})
}

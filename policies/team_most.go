package policies

import (
	"slices"
	"strings"
)

// What follows is for wording a policy, never for deciding. Each function gives the most that the team
// lets any request of some kind have, and in doubt errs toward Allow: the team has no objection.

// TeamOnRule is for the requests that a rule matches, by its canonical spelling. Under [network], service is "".
func (r *Rules) TeamOnRule(service, rule string) Verdict {
	return r.Team.most(r.patternsOf(service, rule), func(p *pattern, s *Service, access ServiceAccess) Verdict {
		switch {
		case s.GraphQL.meets(p):
		case !s.Reads.meets(p):
			return access.Writes
		case shadow([]*pattern{p}, []barrier{{rules: s.Reads, asks: true}}) != "":
			return access.Reads
		}
		return max(access.Reads, access.Writes)
	})
}

// patternsOf gives a rule an origin where it is a service's: one pattern for each.
func (r *Rules) patternsOf(service, rule string) []*pattern {
	p, err := parsePattern(rule, originOptional)
	switch {
	case err != nil:
		return nil
	case service != "":
		return p.at(originsOf(r.Services[service]))
	}
	return []*pattern{p}
}

const anyWrite = "POST|PUT|PATCH|DELETE /**"

// TeamOnAccount is for a service's reads, and for its writes.
func (r *Rules) TeamOnAccount(service string) (reads, writes Verdict) {
	reads = r.Team.most(r.patternsOf(service, "* /**"), func(_ *pattern, _ *Service, access ServiceAccess) Verdict { return access.Reads })
	return reads, r.Team.most(r.patternsOf(service, anyWrite), func(_ *pattern, _ *Service, access ServiceAccess) Verdict { return access.Writes })
}

// TeamCallsPrivate reports whether the team makes a service's data private, whatever the policy says.
func (r *Rules) TeamCallsPrivate(service string) bool {
	return r.Team != nil && slices.ContainsFunc(r.teamServicesOf(Source{Name: service}), func(name string) bool { return name != "" })
}

// most takes from unlisted the verdict at one of the team's services, where none of its lists applies.
func (t *Team) most(patterns []*pattern, unlisted func(*pattern, *Service, ServiceAccess) Verdict) Verdict {
	if t == nil || len(patterns) == 0 {
		return Allow
	}
	most, n := Deny, t.Policy.Network
	for _, p := range patterns {
		rest := n.Unlisted
		for home := range t.homes {
			if home.meets(p.site) {
				rest = Allow
			}
		}
		verdict := mostUnder(p, n.Deny, n.Ask, n.Allow, rest)
		if home, found := t.homes[p.site]; found {
			access := t.Policy.Services[home.service]
			verdict = min(verdict, mostUnder(p, access.Deny, access.Ask, access.Allow, unlisted(p, t.Services[home.service], access)))
		}
		most = max(most, verdict)
	}
	return most
}

func mostUnder(p *pattern, deny, ask, allow Patterns, rest Verdict) Verdict {
	own := []*pattern{p}
	switch {
	case shadow(own, []barrier{{rules: deny}}) != "":
		return Deny
	case shadow(own, []barrier{{rules: deny}, {rules: ask, asks: true}}) != "":
		return Ask
	case allow.meets(p):
		return Allow
	case ask.meets(p):
		return max(Ask, rest)
	}
	return rest
}

// meets reports whether some request might match both p and one of the list.
func (ps Patterns) meets(p *pattern) bool {
	return slices.ContainsFunc(ps.list, p.meets)
}

func (p *pattern) meets(other *pattern) bool {
	return other.site.meets(p.site) && methodsMeet(other.methods, p.methods) && pathsMeet(other.path, p.path)
}

func (s site) meets(other site) bool {
	if s.port != other.port && s.port != anyPort && other.port != anyPort {
		return false
	}
	takesIn := func(wide, host string) bool {
		suffix, wild := strings.CutPrefix(wide, "*")
		return wide == host || wild && strings.HasSuffix(host, suffix)
	}
	return takesIn(s.host, other.host) || takesIn(other.host, s.host)
}

func methodsMeet(a, b []string) bool {
	reads := func(method string) bool { return method == "GET" || method == "HEAD" }
	return a == nil || b == nil || slices.ContainsFunc(a, func(method string) bool {
		return slices.Contains(b, method) || reads(method) && slices.ContainsFunc(b, reads)
	})
}

// pathsMeet is false only if two plain words differ at the same place.
func pathsMeet(a, b string) bool {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for i := 1; i < min(len(as), len(bs)); i++ {
		switch x, y := as[i], bs[i]; {
		case x == "" || y == "" || strings.Contains(x+y, "**") || strings.ContainsAny(x+y, "%;"):
			return true
		case !strings.Contains(x+y, "*") && !strings.EqualFold(x, y):
			return false
		}
	}
	return true
}

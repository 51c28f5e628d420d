package policies

import (
	"fmt"
	"slices"
	"strings"
)

const specialAddress = "it is a link-local, reserved or other special-purpose address, which no policy can open; remove it"

func (w *review) network(table spot) {
	n := &w.Policy.Network
	deny, ask := newBarrier("network.deny", n.Deny), newBarrier("network.ask", n.Ask)
	ask.asks = true
	w.distinct(table.key("deny"), n.Deny.Strings(), func(int) {})
	w.networkList(table.key("ask"), n.Ask, false, deny)
	w.networkList(table.key("allow"), n.Allow, true, deny, ask)

	var ruled []site
	for _, p := range slices.Concat(n.Allow.list, n.Ask.list) {
		ruled = append(ruled, p.site)
	}
	if n.Unlisted == Ask {
		ruled = []site{{"*", anyPort}}
	}
	endpoints, reached := table.key("graphql"), newSiteSet(ruled)
	w.distinct(endpoints, n.GraphQL.Strings(), func(i int) {
		if !w.Policy.Browser.PageLoad && !reached.overlaps(n.GraphQL.list[i].site) {
			w.item(Unreached, endpoints, i, "is at a host that no rule opens; to allow its queries, add a GET rule for it to network.allow")
		}
	})
	w.internalHosts(table.key("internal"), ruled)

	idle := ""
	if len(n.Internal.list) == 0 {
		idle = "it is for data from the hosts in network.internal, and there are none; move it to the table of the data's source"
	}
	w.sharing(table, n.ShareWith, idle)
}

func (w *review) networkList(list spot, rules Patterns, allows bool, above ...barrier) {
	w.distinct(list, rules.Strings(), func(i int) {
		p := rules.list[i]
		why := w.outOfBounds(p.site)
		if why == "" && allows && p.methods == nil && strings.HasPrefix(p.scheme, "ws") {
			why = "* never allows a WebSocket; write " + quote("WS"+strings.TrimPrefix(p.canonical, "*"))
		}
		if why == "" {
			why = shadow([]*pattern{p}, above)
		}
		switch {
		case why != "":
			w.item(NeverApplies, list, i, why)
		case allows && p.site.host == "*" && p.writes():
			w.item(Broad, list, i, "lets an agent write to any host with no question, an attacker's too; name the hosts, or move it to network.ask")
		case allows:
			w.publicSuffix(list, i, p.site)
		}
	})
}

func (p *pattern) writes() bool {
	return p.methods == nil || slices.ContainsFunc(p.methods, func(method string) bool { return !isGet(method) })
}

// outOfBounds says why no request to the site can be sent, if its very spelling shows that.
func (w *review) outOfBounds(s site) string {
	switch class := s.class(); {
	case class == Forbidden:
		return specialAddress
	case class == Internal && !w.internal.overlaps(s):
		return fmt.Sprintf("it is a private or loopback address; to reach it, add %q to network.internal", s.spell(anyPort))
	}
	return ""
}

func (w *review) publicSuffix(list spot, i int, s site) {
	if suffix, public := s.publicSuffix(); public {
		w.item(Broad, list, i, fmt.Sprintf("covers the sites of many different owners under %s; name the ones that tasks need, as in *.example.%[1]s", suffix))
	}
}

func (w *review) internalHosts(list spot, ruled []site) {
	for name := range w.Policy.Services {
		for _, origin := range originsOf(w.Services[name]) {
			ruled = append(ruled, origin.site)
		}
	}
	hosts, reached := w.Policy.Network.Internal.list, newSiteSet(ruled)
	w.distinct(list, hosts, func(i int) {
		s, err := parseSite(hosts[i], anyPort)
		switch {
		case err != nil:
		case s.class() == Forbidden:
			w.item(NeverApplies, list, i, specialAddress)
		case !slices.ContainsFunc(s.aliases(), reached.overlaps):
			w.item(Unreached, list, i, fmt.Sprintf("still needs a rule, and none names it; add one to network.allow, such as %q", "GET http://"+hosts[i]))
		default:
			w.publicSuffix(list, i, s)
		}
	})
}

func (w *review) service(table spot, name string) {
	access, service := w.Policy.Services[name], w.Services[name]
	if service == nil {
		w.add(Unknown, table.keyAt, "no service is named %s, so tasks cannot use it; %s", quote(name), w.nearestService(name))
		return
	}
	origins := originsOf(service)
	for _, origin := range origins {
		if why := w.outOfBounds(origin.site); why != "" {
			w.add(Unreached, table.keyAt, "%s has the origin %s, which is refused: %s", table.name, origin.text, why)
		}
	}
	above := []barrier{newBarrier("the service's own `never`", service.Never), newBarrier("network.deny", w.Policy.Network.Deny)}
	for _, key := range []struct {
		name  string
		rules Patterns
	}{{"deny", access.Deny}, {"ask", access.Ask}, {"allow", access.Allow}} {
		list := table.key(key.name)
		w.distinct(list, key.rules.Strings(), func(i int) {
			p := key.rules.list[i]
			if own := p.at(origins); own == nil {
				w.item(NeverApplies, list, i, "this service is only at "+strings.Join(service.Origins, ", ")+"; leave out the origin, or move the rule to [network]")
			} else if why := shadow(own, above); why != "" {
				w.item(NeverApplies, list, i, why)
			} else if key.name == "allow" && p.path == "/**" && p.writes() {
				w.item(Broad, list, i, "lets an agent make such changes anywhere in the account with no question; name the paths that it needs")
			}
		})
		above = append(above, newBarrier(list.name, key.rules))
	}
	if access.Writes == Allow {
		w.add(Broad, table.key("writes").at,
			`%s.writes = "allow" lets an agent change or send anything in the account with no question; write "ask", and list in allow the writes that it needs`, table.name)
	}
	idle := ""
	if !access.Private {
		idle = "with private = false, this service's data may go anywhere already; remove one of the two"
	}
	w.sharing(table, access.ShareWith, idle)
}

func originsOf(s *Service) (origins []*pattern) {
	if s == nil {
		return nil
	}
	for _, origin := range s.Origins {
		if u, err := ParseURL(origin); err == nil {
			origins = append(origins, &pattern{text: origin, scheme: u.scheme, site: site{u.name(), u.port}})
		}
	}
	return origins
}

// at narrows a service's rule to each of the origins that it speaks of.
func (p *pattern) at(origins []*pattern) (own []*pattern) {
	for _, origin := range origins {
		if (p.scheme == "" || p.scheme == origin.scheme) && slices.Contains(origin.site.within(), p.site) {
			own = append(own, &pattern{methods: p.methods, scheme: origin.scheme, site: origin.site, path: p.path})
		}
	}
	return own
}

package policies

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// barrier is a list of patterns that wins over the list under review.
type barrier struct {
	name  string
	rules Patterns
	asks  bool
}

func newBarrier(name string, rules Patterns) barrier { return barrier{name: name, rules: rules} }

// shadow says which barriers take every request that the patterns match, or
// returns "". It errs only toward "".
func shadow(patterns []*pattern, barriers []barrier) string {
	var winners []string
	for _, p := range patterns {
		paths, ok := readings(p.path)
		if !ok || strings.Contains(decodeFully(p.path), "//") { // an empty segment may vanish from a request's end
			return ""
		}
		methods := p.methods
		if methods == nil {
			methods = []string{"*"} // which only a * covers
		}
		for _, method := range methods {
			for _, path := range paths {
				winner := firstOver(barriers, p, method, path)
				if winner == "" {
					return ""
				}
				if !slices.Contains(winners, winner) {
					winners = append(winners, winner)
				}
			}
		}
	}
	return fmt.Sprintf("all that it matches is decided first by %s; remove it, or narrow what wins over it", strings.Join(winners, " and "))
}

func firstOver(barriers []barrier, p *pattern, method string, path []string) string {
	for _, b := range barriers {
		// Under an ask's *, it still takes the allow to open the way to a WebSocket.
		s := search{method: method, scheme: p.scheme, broadly: !b.asks}
		for _, site := range p.site.within() {
			s.enclose(b.rules.folded[site], path)
		}
		if s.best != nil {
			return quote(s.best.text) + " in " + b.name
		}
	}
	return ""
}

// enclose is walk for a pattern's segments: it finds patterns that match all that those do.
func (s *search) enclose(b *branch, segments []string) {
	if b == nil {
		return
	}
	s.consider(b.rest)
	switch {
	case len(segments) == 0:
		s.consider(b.ends)
	case segments[0] != "**":
		s.enclose(b.named[segments[0]], segments[1:])
		s.enclose(b.star, segments[1:])
	}
}

// within lists the sites that take in all of s, itself among them.
func (s site) within() (sites []site) {
	hosts := []string{s.host, "*"}
	if _, err := netip.ParseAddr(s.host); err != nil {
		for i := 1; i < len(s.host); i++ {
			if s.host[i] == '.' {
				hosts = append(hosts, "*"+s.host[i:])
			}
		}
	}
	for _, host := range hosts {
		sites = append(sites, site{host, s.port}, site{host, anyPort})
	}
	return sites
}

// class is that of every host that s matches, or else Public.
func (s site) class() AddressClass {
	addr, err := netip.ParseAddr(s.host)
	switch {
	case err == nil && addr.Is4In6():
		return Forbidden
	case err == nil:
		return ClassifyAddress(addr)
	case isLocalhost(s.host):
		return Internal
	}
	return Public
}

// publicSuffix reports whether s is a wildcard over names that have different owners.
func (s site) publicSuffix() (string, bool) {
	name, below := strings.CutPrefix(s.host, "*.")
	suffix, icann := publicsuffix.PublicSuffix("any." + name)
	// A single label that the list lacks, such as corp, is a private network's, and so is home.arpa, which it has.
	return name, below && name != "home.arpa" && len(suffix) >= len(name) && (icann || strings.Contains(suffix, "."))
}

// siteSet finds overlaps in a time that does not grow with its size.
type siteSet struct {
	named, below map[site]bool
}

// somePort is a port under which a siteSet notes that it has the host at all.
const somePort = -2

func newSiteSet(sites []site) siteSet {
	set := siteSet{map[site]bool{}, map[site]bool{}}
	for _, s := range sites {
		set.named[s], set.named[site{s.host, somePort}] = true, true
		for _, wider := range s.within() {
			set.below[site{wider.host, s.port}], set.below[site{wider.host, somePort}] = true, true
		}
	}
	return set
}

// overlaps reports whether some host and port is matched both by s and by a member.
func (set siteSet) overlaps(s site) bool {
	if s.port == anyPort {
		s.port = somePort
	}
	return set.below[s] || set.below[site{s.host, anyPort}] ||
		slices.ContainsFunc(s.within(), func(wider site) bool { return set.named[wider] })
}

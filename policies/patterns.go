package policies

import (
	"iter"
	"slices"
	"strings"
)

// Patterns is a list of patterns, indexed by host and path so that the time to
// match a request does not grow with the list. The zero value matches nothing.
type Patterns struct {
	list          []*pattern
	exact, folded map[site]*branch
}

// branch is a node in a tree of path segments.
type branch struct {
	named      map[string]*branch
	star       *branch
	ends, rest []*pattern // those that end here, and those that end here with **
}

// target is a URL made ready for matching.
type target struct {
	url      *URL
	exact    []string
	readings [][]string
}

func newTarget(u *URL) (t target, ok bool) {
	t = target{url: u, exact: exactSegments(u.path)}
	t.readings, ok = readings(u.path)
	return t, ok
}

func newPatterns(list []*pattern) Patterns {
	if len(list) == 0 {
		return Patterns{}
	}
	ps := Patterns{list: list, exact: map[site]*branch{}, folded: map[site]*branch{}}
	for _, p := range list {
		child(ps.exact, p.site).add(p, exactSegments(p.path))
		all, _ := readings(p.path) // parsePath has checked that there are few enough
		for _, segments := range all {
			// A reading that cuts the pattern short would make it match the paths above it.
			if len(segments) >= strings.Count(mergeSlashes(strings.TrimRight(p.path, "/")), "/") {
				child(ps.folded, p.site).add(p, segments)
			}
		}
	}
	return ps
}

func child[K comparable](children map[K]*branch, key K) *branch {
	if children[key] == nil {
		children[key] = &branch{}
	}
	return children[key]
}

func (b *branch) add(p *pattern, segments []string) {
	for _, segment := range segments {
		switch segment {
		case "**":
			b.rest = append(b.rest, p)
			return
		case "*":
			if b.star == nil {
				b.star = &branch{}
			}
			b = b.star
		default:
			if b.named == nil {
				b.named = map[string]*branch{}
			}
			b = child(b.named, segment)
		}
	}
	b.ends = append(b.ends, p)
}

// Len is the number of patterns.
func (ps Patterns) Len() int { return len(ps.list) }

// Strings returns the patterns' canonical spellings, in the file's order.
func (ps Patterns) Strings() []string {
	var out []string
	for _, p := range ps.list {
		out = append(out, p.canonical)
	}
	return out
}

// surely returns a pattern that matches t both as sent and decoded, or nil. It is for lists that permit.
func (ps Patterns) surely(method string, t *target) *pattern {
	if len(ps.list) == 0 {
		return nil
	}
	s := search{method: method, scheme: t.url.scheme}
	for site := range sitesOf(t.url) {
		s.walk(ps.exact[site], t.exact, true)
	}
	return s.best
}

// possibly returns a pattern that matches some reading of t, or nil. It is for lists that restrict.
func (ps Patterns) possibly(method string, t *target) *pattern {
	if len(ps.list) == 0 {
		return nil
	}
	s := search{method: method, scheme: t.url.scheme, broadly: true}
	for site := range sitesOf(t.url) {
		if root := ps.folded[site]; root != nil {
			for _, segments := range t.readings {
				s.walk(root, segments, true)
			}
		}
	}
	return s.best
}

// sitesOf yields each way in which a pattern can name u's host and port.
func sitesOf(u *URL) iter.Seq[site] {
	return func(yield func(site) bool) {
		both := func(host string) bool { return yield(site{host, u.port}) && yield(site{host, anyPort}) }
		name := u.name()
		if !both(name) || !both("*") || u.addr.IsValid() {
			return
		}
		for i := 1; i < len(name); i++ {
			if name[i] == '.' && !both("*"+name[i:]) {
				return
			}
		}
	}
}

type search struct {
	method, scheme string
	broadly        bool
	best           *pattern
}

// walk reaches each branch at most once, so no path makes it backtrack.
//
// Segments that equal a pattern's as sent also equal them decoded. So an exact
// search need only check that decoding leaves what a wildcard took in its place.
func (s *search) walk(b *branch, segments []string, atRoot bool) {
	if b == nil {
		return
	}
	if len(b.rest) > 0 && (s.broadly || atRoot || !slices.ContainsFunc(segments, mayClimb)) {
		s.consider(b.rest)
	}
	if len(segments) == 0 {
		s.consider(b.ends)
		return
	}
	s.walk(b.named[segments[0]], segments[1:], false)
	if b.star != nil && (s.broadly || isOneSegment(segments[0])) {
		s.walk(b.star, segments[1:], false)
	}
}

// consider keeps the longest pattern, so that not even the rule that a decision names depends on order.
func (s *search) consider(candidates []*pattern) {
	for _, p := range candidates {
		if !p.covers(s.method, s.scheme, s.broadly) {
			continue
		}
		if s.best == nil || len(p.text) > len(s.best.text) || len(p.text) == len(s.best.text) && p.text < s.best.text {
			s.best = p
		}
	}
}

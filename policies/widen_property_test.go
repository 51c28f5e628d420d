package policies

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// draft is a policy and its service. Keys of the service's file begin with "file.".
type draft struct {
	lists  map[string][]string
	values widenKeys
}

// drafter makes drafts, edits and requests from so few parts that they often meet.
type drafter struct {
	*rand.Rand
	t      *testing.T
	lists  map[string]func() string
	values map[string][]string
}

func newDrafter(t *testing.T, seed uint64) *drafter {
	d := &drafter{Rand: rand.New(rand.NewPCG(seed, 7)), t: t, values: map[string][]string{}}
	method := func() string { return d.pick("GET", "get", "POST", "*", "*", "GET|POST", "DELETE", "HEAD") }
	path := func() string {
		return d.pick("/**", "/**", "/a", "/a", "/A", "/*", "/a/**", "/a/*", "/%61", "/", "/b/")
	}
	origin := func() string {
		return d.pick("https://a.example", "https://a.example", "https://A.Example.:443", "https://*", "https://*.a.example",
			"https://b.example:*", "https://bücher.example", "http://localhost:3000")
	}
	rule := func() string {
		if d.IntN(6) == 0 {
			return "WS " + strings.Replace(origin(), "http", "ws", 1)
		}
		return method() + " " + origin() + path()
	}
	operation := func() string { return method() + " " + d.pick("", "", "https://a.example") + path() }
	shared := func() string { return d.pick("https://b.example", "https://*.a.example", "https://a.example", "shop") }
	d.lists = map[string]func() string{
		"network.allow": rule, "network.ask": rule, "network.deny": rule,
		"network.graphql":     func() string { return origin() + "/a" },
		"network.internal":    func() string { return d.pick("a.example", "*.a.example", "localhost", "b.example:443") },
		"services.shop.allow": operation, "services.shop.ask": operation, "services.shop.deny": operation,
		"network.share_with": shared, "services.shop.share_with": shared, "logins.portal.share_with": shared, "files.share_with": shared,
		"file.reads": operation, "file.writes": operation, "file.each_time": operation, "file.never": operation,
		"file.graphql": func() string { return d.pick("/a", "/b/") },
	}
	for prefix, cases := range map[string][]widenCase{"": policyWidenCases, "file.": serviceWidenCases} {
		for _, c := range cases {
			if key := prefix + c.key; d.lists[key] == nil && key != "services.shop" && key != "logins.portal" {
				d.values[key] = append(d.values[key], c.narrow, c.wide)
			}
		}
	}
	for _, key := range []string{"services.shop.reads", "services.shop.writes"} {
		d.values[key] = []string{`"allow"`, `"ask"`, `"deny"`}
	}
	return d
}

func (d *drafter) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d *drafter) draft() draft {
	made := draft{map[string][]string{}, widenKeys{}}
	for _, key := range slices.Sorted(maps.Keys(d.lists)) {
		for range d.IntN(3) {
			made.lists[key] = append(made.lists[key], d.lists[key]())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(d.values)) {
		made.values[key] = d.pick(d.values[key]...)
	}
	return made
}

// edit makes so many changes, each to one value or one entry of a list.
func (d *drafter) edit(from draft, changes int) draft {
	to := draft{maps.Clone(from.lists), maps.Clone(from.values)}
	for range changes {
		key := d.pick(slices.Sorted(maps.Keys(d.lists))...)
		switch list := slices.Clone(to.lists[key]); {
		case d.IntN(6) == 0: // the values that decide requests get more than their share
			key = d.pick("network.unlisted", "browser.page_load", "services.shop.reads", "services.shop.writes", "services.shop.private", "file.origins")
			to.values[key] = d.pick(d.values[key]...)
		case d.IntN(5) == 0:
			key = d.pick(slices.Sorted(maps.Keys(d.values))...)
			to.values[key] = d.pick(d.values[key]...)
		case len(list) > 0 && d.IntN(2) == 0:
			to.lists[key] = list[1:]
		default:
			to.lists[key] = append(list, d.lists[key]())
		}
	}
	return to
}

// rules parses a draft, with its lists and its keys in a new order each time.
func (d *drafter) rules(from draft) *Rules {
	policy, service := maps.Clone(from.values), widenKeys{}
	for _, key := range slices.Sorted(maps.Keys(from.lists)) {
		if list := slices.Clone(from.lists[key]); len(list) > 0 {
			d.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			policy[key] = "['" + strings.Join(list, "', '") + "']"
		}
	}
	for key, value := range policy {
		if name, ok := strings.CutPrefix(key, "file."); ok {
			service[name] = value
			delete(policy, key)
		}
	}
	return widenRules(d.t, policy, service)
}

func (d *drafter) request() Request {
	r := Request{Method: d.pick("GET", "GET", "POST", "POST", "DELETE", "HEAD", "WS"), GraphQL: Operation(d.IntN(2))}
	raw := d.pick("https://a.example", "https://a.example", "https://a.example", "https://x.a.example", "https://b.example",
		"https://b.example:8443", "https://xn--bcher-kva.example", "http://localhost:3000")
	if r.Method == methodWS {
		raw = strings.Replace(raw, "http", "ws", 1)
	}
	var err error
	if r.URL, err = ParseURL(raw + d.pick("/a", "/a", "/a", "/A", "/", "/a/b", "/b/", "/%61", "//a", "/a;x", "/a/..%2Fb")); err != nil {
		d.t.Fatal(err)
	}
	sometimes := func() bool { return d.IntN(4) == 0 }
	switch d.IntN(3) {
	case 0:
		r.Service = "shop"
	case 1:
		r.Page = &Page{
			Kind: PageKind(d.pick("load", "load", "load", "navigation", "form", "beacon")), Origin: d.pick("", "https://a.example", "https://b.example"),
			Foreign: sometimes(), SignedIn: sometimes(), Acted: sometimes(), During: sometimes(), Ask: sometimes(), Evaluated: sometimes(),
			HandOver: sometimes(), Entered: sometimes(), Announces: d.pick("", "", "", "POST"), Overrides: strings.Fields(d.pick("", "", "", "DELETE")),
		}
	}
	return r
}

var draftSources = []Source{
	{Kind: FromService, Name: "shop"}, {Kind: FromInternal}, {Kind: FromFiles}, {Kind: FromLogin, Name: "portal", Sites: []string{"https://a.example"}},
}

// freedom says how one set of rules is freer than another about a request, if it is.
func freedom(was, now *Rules, r Request) string {
	a, b := was.Decide(r), now.Decide(r)
	_, wasPrivate := was.SourceOf(r)
	_, private := now.SourceOf(r)
	switch {
	case b.Verdict > a.Verdict, a.Verdict == Ask && b.Verdict == Ask && a.OnceOnly && !b.OnceOnly, b.Verdict != Deny && b.Internal && !a.Internal:
		return fmt.Sprintf("went from %+v to %+v", a, b)
	case b.Verdict != Deny && wasPrivate && !private:
		return "is no longer private"
	}
	for _, source := range draftSources {
		if to := (Destination{r.URL, r.Service}); now.MayFlow(source, to) && !was.MayFlow(source, to) {
			return "may now carry data from " + source.ID()
		}
	}
	return ""
}

func describeRequest(r Request) string {
	return fmt.Sprintf("%s %s (service %q, GraphQL %d, page %+v)", r.Method, r.URL, r.Service, r.GraphQL, r.Page)
}

func TestAnEditThatDoesNotWidenAllowsNoMore(t *testing.T) {
	d, narrowed := newDrafter(t, 1), map[string]int{}
	for range 200 {
		first := d.draft()
		before := d.rules(first)
		for range 10 {
			second := d.edit(first, 1+d.IntN(2))
			after := d.rules(second)
			if len(Widenings(before, after)) > 0 {
				continue
			}
			for range 100 {
				r := d.request()
				if how := freedom(before, after, r); how != "" {
					t.Fatalf("%s %s\nbefore: %v\nafter:  %v", describeRequest(r), how, first, second)
				}
				if after.Decide(r).Verdict < before.Decide(r).Verdict {
					for kind, is := range map[string]bool{
						"plain": r.Page == nil && r.Service == "", "service": r.Service != "", "page": r.Page != nil,
						"socket": r.Method == methodWS, "GraphQL": before.IsGraphQL(r),
					} {
						if is {
							narrowed[kind]++
						}
					}
				}
			}
		}
	}
	if len(narrowed) < 5 {
		t.Errorf("not every kind of request was narrowed: %v", narrowed)
	}
}

func TestAnEditThatWaitsAllowsJustWhatBothVersionsDo(t *testing.T) {
	d := newDrafter(t, 2)
	for range 150 {
		first := d.draft()
		second := d.edit(first, 12)
		before, after := d.rules(first), d.rules(second)
		both := before.NarrowedBy(after)
		if adds := Widenings(before, both); len(adds) > 0 {
			t.Fatalf("it adds %q\nbefore: %v\nafter:  %v", adds, first, second)
		}
		for _, add := range Widenings(after, both) {
			if strings.HasPrefix(add, "limits.") || strings.HasPrefix(add, "cost.") || strings.HasPrefix(add, "tools.") {
				t.Fatalf("this is not in force: %s", add)
			}
		}
		for range 50 {
			r := d.request()
			how := freedom(before, both, r) + freedom(after, both, r)
			if how != "" || both.Decide(r).Verdict != min(before.Decide(r).Verdict, after.Decide(r).Verdict) {
				t.Fatalf("%s %s\nbefore: %v\nafter:  %v", describeRequest(r), how, first, second)
			}
		}
	}
}

func TestTheOrderOfRulesAndKeysNeverMatters(t *testing.T) {
	d := newDrafter(t, 3)
	for range 150 {
		made := d.edit(d.draft(), 20)
		one, other := d.rules(made), d.rules(made)
		if adds := Widenings(one, other); len(adds) > 0 {
			t.Fatalf("another order adds %q to %v", adds, made)
		}
		for range 50 {
			if r := d.request(); one.Decide(r) != other.Decide(r) || freedom(one, other, r) != "" {
				t.Fatalf("%s: %+v, then %+v, under %v", describeRequest(r), one.Decide(r), other.Decide(r), made)
			}
		}
	}
}

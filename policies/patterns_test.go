package policies

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func oneOf(r *rand.Rand, words string) string {
	all := strings.Fields(words)
	return all[r.IntN(len(all))]
}

func randomPath(r *rand.Rand, segments string) (path string) {
	for range r.IntN(4) {
		path += "/" + oneOf(r, segments)
	}
	return path
}

func randomPatterns(r *rand.Rand) (texts []string) {
	for range r.IntN(12) {
		texts = append(texts, oneOf(r, "* GET POST GET|POST")+" https://"+oneOf(r, "* *.x *.a.x a.x b.a.x")+
			oneOf(r, ":443 :443 :* :81")+randomPath(r, "a b *")+strings.Repeat("/**", r.IntN(2)))
	}
	return texts
}

func randomRequest(t *testing.T, r *rand.Rand, segments string) Request {
	return testRequest(t, oneOf(r, "GET HEAD POST PUT")+" https://"+oneOf(r, "x a.x a.x. b.a.x a.x:81")+randomPath(r, segments))
}

const oddSegments = "a a b b c A %61 a%2Fb a;x ..%2Fa ..; %252e%252e a%5Cb %2F"

func tomlList(texts []string) string {
	if len(texts) == 0 {
		return "[]"
	}
	return "['" + strings.Join(texts, "',\n'") + "']"
}

func TestOrderNeverMatters(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	seen := map[Verdict]int{}
	for range 300 {
		lists := [][]string{randomPatterns(r), randomPatterns(r), randomPatterns(r)}
		shuffled := func() *Rules {
			for _, l := range lists {
				r.Shuffle(len(l), func(i, j int) { l[i], l[j] = l[j], l[i] })
			}
			return testRules(t, fmt.Sprintf("[network]\nallow=%s\nask=%s\ndeny=%s", tomlList(lists[0]), tomlList(lists[1]), tomlList(lists[2])))
		}
		one, other := shuffled(), shuffled()
		for range 20 {
			req := randomRequest(t, r, oddSegments)
			d := one.Decide(req)
			if seen[d.Verdict]++; d != other.Decide(req) {
				t.Fatalf("%v under %q: %+v, then %+v", req, lists, d, other.Decide(req))
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("not every verdict came up: %v", seen)
	}
}

func naiveMatch(p *pattern, req Request, segments []string) bool {
	name := strings.TrimSuffix(req.URL.Hostname(), ".")
	suffix, wild := strings.CutPrefix(p.site.host, "*")
	method := strings.Replace(req.Method, "HEAD", "GET", 1)
	if name != p.site.host && (!wild || !strings.HasSuffix(name, suffix)) ||
		p.site.port != anyPort && p.site.port != req.URL.Port() || p.methods != nil && !slices.Contains(p.methods, method) {
		return false
	}
	wanted := strings.Split(p.path, "/")[1:]
	for i, want := range wanted {
		if want == "**" {
			return true
		}
		if i >= len(segments) || want != "*" && want != segments[i] {
			return false
		}
	}
	return len(wanted) == len(segments)
}

func TestTheIndexAgreesWithANaiveMatcher(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		patterns := testRules(t, "network.allow = "+tomlList(randomPatterns(r))).Policy.Network.Allow
		for i := range 20 {
			plain := i%2 == 0
			req := randomRequest(t, r, map[bool]string{true: "a b c", false: oddSegments}[plain])
			target, _ := newTarget(req.URL)
			some := slices.ContainsFunc(patterns.list, func(p *pattern) bool {
				return slices.ContainsFunc(target.readings, func(s []string) bool { return naiveMatch(p, req, s) })
			})
			if got := patterns.possibly(req.Method, &target) != nil; got != some {
				t.Fatalf("%v under %q: possibly is %v", req, patterns.Strings(), got)
			}
			sure := patterns.surely(req.Method, &target)
			if plain && (sure != nil) != some {
				t.Fatalf("%v under %q: surely is %v", req, patterns.Strings(), sure)
			}
			decoded := resolveDots(strings.ReplaceAll(decodeFully(req.URL.Path()), `\`, "/"))
			if sure != nil && (!naiveMatch(sure, req, target.exact) || !naiveMatch(sure, req, foldedSegments(decoded))) {
				t.Fatalf("%s allows %v, which is %s when decoded", sure.text, req, decoded)
			}
		}
	}
}

func TestCanonicalSpellings(t *testing.T) {
	n := testRules(t, `[network]
allow = [" post | get  HTTPS://Bücher.example.:443/**", "* http://[0::1]:*/é/*"]
graphql = ["https://A.example/graphql"]
internal = ["Wiki.corp:*", "::1", "0x7f.1:80"]`).Policy.Network
	got := slices.Concat(n.Allow.Strings(), n.GraphQL.Strings(), n.Internal.Strings())
	want := []string{
		"GET|POST https://xn--bcher-kva.example", "* http://[::1]:*/%C3%A9/*", "https://a.example/graphql", "wiki.corp", "[::1]", "127.0.0.1:80",
	}
	if !slices.Equal(got, want) || n.Allow.Len() != 2 {
		t.Errorf("%q", got)
	}
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{"GET|PUT https://*.a.example:*/x/*/**", "WS wss://[::1]", "* /a%2f;b/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parsePattern(text, originOptional)
		if err != nil || len(p.canonical) > maxPatternSize {
			return
		}
		if again, err := parsePattern(p.canonical, originOptional); err != nil || again.canonical != p.canonical {
			t.Fatalf("%q is spelt %q, which is read as %v, %v", text, p.canonical, again, err)
		}
	})
}

// The pattern made for a request must allow it, and as a deny rule must stop it.
func FuzzPatternFor(f *testing.F) {
	for _, seed := range []string{"https://a.example./x%2f;y//", "http://[2606::1]:81/a%3Fb/c.", "https://a/;/b/;c", "http://0../"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := ParseURL(raw)
		if err != nil {
			return
		}
		text, ok := NewRules(nil, nil).PatternFor(Request{Method: "POST", URL: u})
		if !ok {
			return
		}
		p, err := parsePattern(text, 0)
		if err != nil {
			t.Fatal(err)
		}
		target, _ := newTarget(u)
		if list := newPatterns([]*pattern{p}); list.surely("POST", &target) == nil || list.possibly("POST", &target) == nil {
			t.Fatalf("%q does not match %s", text, u)
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	for _, shape := range []struct{ name, pattern, url string }{
		{"host", "GET https://h%d.example.com/v1/*", "https://h%d.example.com/v1/x"},
		{"wildcard", "GET https://*.h%d.example.com", "https://a.h%d.example.com/v1/x"},
		{"path", "GET https://example.com/v1/*/p%d/**", "https://example.com/v1/x/p%d/y"},
	} {
		for _, n := range []int{100, 10_000} {
			var lists [2][]string
			for i := range n {
				lists[i%2] = append(lists[i%2], fmt.Sprintf(shape.pattern, i))
			}
			rules := testRules(b, "[network]\nallow = "+tomlList(lists[0])+"\ndeny = "+tomlList(lists[1]))
			req := testRequest(b, "GET "+fmt.Sprintf(shape.url, n/2))
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				for b.Loop() {
					if rules.Decide(req).Verdict != Allow {
						b.Fatal("not allowed")
					}
				}
			})
		}
	}
}

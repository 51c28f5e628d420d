package policies

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func pageRules(t *testing.T, pageLoad string) *Rules {
	policy, err := ParsePolicy("test.toml", []byte(`version = 1
[browser]
page_load = "`+pageLoad+`"
[network]
unlisted = "ask"
allow = ["POST https://app.example/listed"]
ask = ["PUT https://app.example/asked"]
deny = ["* https://app.example/admin", "DELETE https://app.example"]
graphql = ["https://api.example/graphql"]
internal = ["wiki.app.example"]`))
	if err != nil {
		t.Fatal(err)
	}
	return NewRules(policy, nil)
}

func decideLine(t *testing.T, rules *Rules, line string, page Page) Decision {
	method, address, _ := strings.Cut(line, " ")
	url, err := ParseURL(address)
	if err != nil {
		t.Fatal(err)
	}
	if page.Origin == "" {
		page.Origin = "https://www.app.example"
	}
	return rules.Decide(Request{Method: method, URL: url, Page: &page})
}

func TestTheBrowsersTable(t *testing.T) {
	rules := pageRules(t, "allow")
	const own, other = "POST https://app.example/a", "POST https://other.example/a"
	for _, c := range []struct {
		line string
		page Page
		want string
	}{
		{own, Page{Kind: Beacon, HandOver: true}, "deny beacon"},
		{"POST https://app.example/listed", Page{Kind: Beacon}, "allow "},
		{"GET https://other.example", Page{Kind: Navigation}, "ask navigation"},
		{own, Page{Kind: Form}, "ask navigation"},
		{"GET https://other.example", Page{}, "allow page_load"},
		{"GET https://other.example", Page{Evaluated: true}, "deny other"},
		{"GET https://other.example", Page{SignedIn: true}, "deny other"},
		{"GET https://app.example", Page{SignedIn: true}, "allow page_load"},
		{"GET https://app.example", Page{SignedIn: true, Foreign: true}, "deny other"},
		{"GET https://wiki.app.example", Page{}, "deny other"},
		{"GET http://127.0.0.1", Page{HandOver: true}, "deny "},
		{"POST https://www.google.com/recaptcha/api2/reload", Page{}, "allow page_load"},
		{"POST https://www.google.com/recaptcha/..%2Fforms", Page{}, "deny other"},
		{own, Page{}, "allow page_load"},
		{"WS wss://live.app.example", Page{}, "allow page_load"},
		{"POST http://app.example", Page{}, "deny other"},
		{own, Page{Origin: "null"}, "deny other"},
		{"POST https://wiki.app.example", Page{}, "deny other"},
		{"POST https://wiki.app.example", Page{Origin: "https://wiki.app.example"}, "allow page_load"},
		{own, Page{Acted: true, During: true}, "deny other"},
		{own, Page{Acted: true, During: true, Ask: true}, "ask action"},
		{own, Page{SignedIn: true, During: true}, "ask action"},
		{own, Page{SignedIn: true}, "deny other"},
		{other, Page{During: true, Ask: true}, "deny other"},
		{other, Page{Kind: Form, HandOver: true}, "allow hand_over"},
		{other, Page{Kind: Form, HandOver: true, Entered: true}, "ask navigation"},
		{own, Page{HandOver: true, Entered: true}, "ask hand_over"},
		{"OPTIONS https://app.example/asked", Page{Announces: "PUT"}, "allow "},
		{"OPTIONS https://app.example/a", Page{Announces: "DELETE"}, "deny "},
		{"OPTIONS https://api.example/graphql", Page{Announces: "POST"}, "allow page_load"},
		{"OPTIONS https://api.example/rest", Page{Announces: "POST"}, "deny other"},
		{"POST https://app.example/listed", Page{Kind: Form, Overrides: []string{"DELETE"}}, "deny "},
		{"POST https://app.example/listed", Page{Kind: Form, Overrides: []string{"PATCH"}}, "ask navigation"},
	} {
		if d := decideLine(t, rules, c.line, c.page); d.Verdict.String()+" "+string(d.Row) != c.want {
			t.Errorf("%s with %+v: got %+v, want %s", c.line, c.page, d, c.want)
		}
	}
}

func TestNoFactBeatsDenyOrStandsInForPageLoad(t *testing.T) {
	rules, random := pageRules(t, "rules"), rand.New(rand.NewPCG(1, 2))
	flip := func() bool { return random.IntN(2) == 0 }
	for range 2000 {
		page := Page{
			Kind: []PageKind{Beacon, Navigation, Form, Load}[random.IntN(4)], Foreign: flip(), SignedIn: flip(), Acted: flip(),
			During: flip(), Ask: flip(), Evaluated: flip(), HandOver: flip(), Entered: flip(),
		}
		method := []string{"GET", "POST"}[random.IntN(2)]
		if d := decideLine(t, rules, method+" https://app.example/admin", page); d.Verdict != Deny {
			t.Fatalf("%+v: %+v", page, d)
		}
		if d := decideLine(t, rules, method+" https://app.example/a", page); d.Verdict == Allow && !page.HandOver {
			t.Fatalf("%+v: %+v", page, d)
		}
	}
}

func TestSite(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.b.example.co.uk:8443/x": "https://example.co.uk", "ws://www.example.com.": "http://example.com",
		"https://a.github.io": "https://a.github.io", "http://localhost:3000": "http://localhost:3000",
		"http://a.b.localhost:1": "http://a.b.localhost:1", "wss://[::1]:9": "https://[::1]:9", "http://10.1.2.3": "http://10.1.2.3",
	} {
		if u, err := ParseURL(address); err != nil || u.Site() != want {
			t.Errorf("%s: got %v, %v", address, u.Site(), err)
		}
	}
}

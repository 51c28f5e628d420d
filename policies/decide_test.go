package policies

import (
	"errors"
	"strings"
	"testing"
)

const testShop = `version = 1
origins = ["https://api.shop.example", "https://stats.shop.example"]
reads = ["GET /v1/orders", "GET /v1/orders/*", "POST /v1/search", "GET /files/**", "GET https://stats.shop.example/daily"]
writes = ["GET /v1/orders/purge"]
each_time = ["POST /v1/messages"]
never = ["POST /batch/**"]
graphql = ["/graphql"]
[auth]
type = "client_credentials"
token_url = "https://api.shop.example/oauth/token"
`

func testRules(t testing.TB, policy string) *Rules {
	t.Helper()
	p, err := ParsePolicy("p.toml", []byte("version = 1\n"+policy))
	if err != nil {
		t.Fatal(err)
	}
	shop, err := ParseService("shop", "shop.toml", []byte(testShop), nil)
	if err != nil {
		t.Fatal(err)
	}
	return NewRules(p, map[string]*Service{"shop": shop})
}

// testRequest reads "METHOD URL", which may be followed by a service's name and by "query".
func testRequest(t testing.TB, line string) Request {
	t.Helper()
	words := strings.Fields(line)
	if strings.HasPrefix(words[1], "/") {
		words[1] = "https://api.shop.example" + words[1]
	}
	req := Request{Method: words[0], URL: testURL(t, words[1])}
	for _, word := range words[2:] {
		if word == "query" {
			req.GraphQL = PureQuery
		} else {
			req.Service = word
		}
	}
	return req
}

// expectDecisions takes, for each "verdict rule", the requests that must get it.
func expectDecisions(t *testing.T, policy string, cases map[string][]string) {
	t.Helper()
	rules := testRules(t, policy)
	for want, lines := range cases {
		for _, line := range lines {
			d := rules.Decide(testRequest(t, line))
			if got := d.Verdict.String() + " " + d.Rule; got != want || d.Reason == "" {
				t.Errorf("%s: %s (%s), want %s", line, got, d.Reason, want)
			}
		}
	}
}

func TestHostsPortsAndMethods(t *testing.T) {
	expectDecisions(t, `[network]
allow = ["get HTTPS://*.Example.com", "PUT|post http://Bücher.example:*/x", "GET https://root.example/"]
ask = ["GET https://mail.example.com"]
deny = ["* https://bad.example.com."]`, map[string][]string{
		"allow network.allow: get HTTPS://*.Example.com":          {"GET https://a.example.com/x?y", "HEAD https://a.b.example.com:443"},
		"allow network.allow: PUT|post http://Bücher.example:*/x": {"POST http://xn--bcher-kva.example:81/x", "PUT http://bücher.example/x"},
		"allow network.allow: GET https://root.example/":          {"GET https://root.example"},
		"ask network.ask: GET https://mail.example.com":           {"GET https://mail.example.com./", "head https://MAIL.example.com"},
		"deny network.deny: * https://bad.example.com.":           {"GET https://bad.example.com", "GET https://bad.example.com../", "GET https://bad。example.com"},
		"deny network.unlisted": {
			"GET https://example.com", "GET https://aexample.com", "GET http://a.example.com", "GET https://a.example.com:8443",
			"POST https://a.example.com", "GET https://a.example.com@evil.example", "GET https://root.example/x",
		},
		"deny method": {"GET wss://a.example.com", "WS https://a.example.com", "G(T https://a.example.com"},
	})
}

func TestDenyMatchesAnyReadingOfAPath(t *testing.T) {
	expectDecisions(t, `[network]
allow = ["* https://*"]
deny = ["* https://*/admin/**", "GET https://*/a/*/Key/", "GET https://*/p/x%2Fy", "GET https://*/q;v/r"]`, map[string][]string{
		"deny network.deny: * https://*/admin/**": {
			"GET /admin", "GET /admin/", "GET /ADMIN/x", "GET //admin", "GET /%61dmin", "GET /%2561dmin", "GET /admin%2Fx",
			"GET /admin%5Cx", "GET /admin;x/y", "GET /;x/admin", "GET /x/..%2Fadmin", "GET /x/..;/admin", "GET /x/%252e%252e/admin",
			"GET /admin%3Fx", "GET /admin%00", "GET /admin%20/x", "GET /admin./x", "GET /adm%C4%B1n", "GET /admin/..%2Fx", "GET /x//..%2Fadmin",
		},
		"deny network.deny: GET https://*/a/*/Key/": {"GET /a/b/key", "GET /%61/b%2Fc/key//", "GET /a//key"},
		"deny network.deny: GET https://*/p/x%2Fy":  {"GET /p/x%2fy", "GET /p/x/y"},
		"deny network.deny: GET https://*/q;v/r":    {"GET /q;v/r", "GET /q/r"},
		"allow network.allow: * https://*":          {"GET /administer", "GET /x/admin", "GET /x?/admin", "GET /q", "GET /w/https://a.b/c%252Fd;e%3Ff."},
		"deny url":                                  {"GET /%" + strings.Repeat("25", 400) + "41"},
	})
}

func TestAllowMatchesOnlyAsSentAndDecoded(t *testing.T) {
	expectDecisions(t, `network.allow = ["GET https://*/pub/**", "GET https://*/one/*", "GET https://*/é/a%2fb"]`, map[string][]string{
		"allow network.allow: GET https://*/pub/**":  {"GET /pub", "GET /pub/", "GET /pub/a%2Fb//c", "GET /pub/a..b"},
		"allow network.allow: GET https://*/one/*":   {"GET /one/7", "GET /one/a%20b%23c"},
		"allow network.allow: GET https://*/é/a%2fb": {"GET /%c3%a9/a%2Fb"},
		"deny network.unlisted": {
			"GET /PUB/a", "GET /%70ub/a", "GET //pub/a", "GET /pub/..%2Fx", "GET /pub/..;/x", "GET /pub/%252e%252e/x", "GET /pub/..%5Cx",
			"GET /one", "GET /one/", "GET /one/7/", "GET /one/a%2Fb", "GET /one/a%252Fb", "GET /one/a%5Cb", "GET /one/;x", "GET /é/a/b",
		},
	})
}

func TestWebSockets(t *testing.T) {
	expectDecisions(t, `[network]
allow = ["* https://*", "* wss://star.example", "WS wss://*.chat.example"]
ask = ["* https://ask.chat.example", "* https://star.example"]
deny = ["* https://bad.chat.example"]`, map[string][]string{
		"allow network.allow: WS wss://*.chat.example":  {"WS wss://a.chat.example/room"},
		"ask network.ask: * https://ask.chat.example":   {"WS wss://ask.chat.example"},
		"deny network.deny: * https://bad.chat.example": {"WS wss://bad.chat.example"},
		"deny network.unlisted":                         {"WS wss://star.example", "WS ws://a.chat.example"},
	})
}

func TestInternalHosts(t *testing.T) {
	const policy = `[network]
allow = ["GET http://*:*"]
internal = ["LocalHost:8080", "10.0.0.1", "*.corp.example", "169.254.169.254"]`
	expectDecisions(t, policy, map[string][]string{
		"allow network.allow: GET http://*:*": {"GET http://localhost:8080", "GET http://0x7f.1:8080", "GET http://[::1]:8080", "GET http://10.0.0.1:9"},
		"deny network.internal":               {"GET http://localhost.", "GET http://a.localhost:8080", "GET http://2130706433", "GET http://10.0.0.2"},
		"deny address":                        {"GET http://169.254.169.254", "GET http://0:8080", "GET http://[::ffff:8.8.8.8]"},
		"deny network.unlisted":               {"POST http://10.0.0.1"},
	})
	for line, want := range map[string]bool{"GET http://wiki.corp.example": true, "GET http://corp.example": false} {
		if d := testRules(t, policy).Decide(testRequest(t, line)); d.Internal != want {
			t.Errorf("%s: %+v", line, d)
		}
	}
}

func TestServices(t *testing.T) {
	expectDecisions(t, `[network]
allow = ["* https://*"]
ask = ["* https://*"]
deny = ["* https://*/v1/orders/13"]
[services.shop]
allow = ["POST /v1/drafts", "* /batch/**", "* /oauth/**"]
ask = ["GET /files/tax/**"]
deny = ["DELETE /**"]`, map[string][]string{
		"allow services.shop.reads":                   {"GET /v1/orders/7 shop", "POST /v1/search shop", "POST /graphql shop query"},
		"allow services.shop.allow: POST /v1/drafts":  {"POST /v1/drafts shop"},
		"ask services.shop.ask: GET /files/tax/**":    {"GET /files/TAX/1 shop"},
		"deny services.shop.deny: DELETE /**":         {"DELETE /v1/orders/7 shop", "DELETE /graphql shop query"},
		"deny network.deny: * https://*/v1/orders/13": {"GET /v1/orders/13 shop"},
		"deny services.shop.never: POST /batch/**":    {"POST /batch shop", "POST //Batch/x shop"},
		"deny services.shop.token_url":                {"POST /oauth/token shop", "GET /oauth/%54oken/?x shop"},
		"deny services.shop.origins":                  {"GET https://evil.example/v1/orders shop", "GET http://api.shop.example/v1/orders shop"},
		"deny services":                               {"GET /v1/orders bank"},
		"ask services.shop.writes": {
			"GET /v1/orders/purge shop", "GET /v1/orders/PURGE;x shop", "GET /v1/other shop", "GET /graphql shop",
			"POST /GraphQL shop query", "POST /v1/other shop query",
		},
	})
	expectDecisions(t, `network.allow = ["* https://*"]`, map[string][]string{"deny services.shop": {"GET /v1/orders shop"}})
}

func TestGraphQLWithoutAService(t *testing.T) {
	const policy = `[network]
allow = ["GET https://*"]
graphql = ["https://api.shop.example/graphql"]`
	expectDecisions(t, policy, map[string][]string{
		"allow network.allow: GET https://*": {"POST /graphql query", "GET /graphql query"},
		"deny network.unlisted":              {"POST /graphql", "GET /graphql", "GET /graphql/ query", "POST /other query"},
	})
	for line, want := range map[string]bool{"GET //GraphQL/": true, "GET /graphql shop": true, "GET /other": false} {
		if got := testRules(t, policy).IsGraphQL(testRequest(t, line)); got != want {
			t.Errorf("IsGraphQL(%s) = %v", line, got)
		}
	}
}

func TestWhatADecisionTellsTheGuard(t *testing.T) {
	rules := testRules(t, "[network]\nallow = ['GET https://*']\n[services.shop]")
	for line, want := range map[string][3]bool{ // Write, Listed, OnceOnly
		"HEAD /x":                   {false, true, false},
		"OPTIONS /x":                {true, false, false},
		"POST /v1/search shop":      {false, false, false},
		"GET /v1/orders/purge shop": {true, false, false},
		"POST /v1/messages/ shop":   {true, false, true},
		"GET /graphql shop":         {true, false, true},
		"POST /graphql shop query":  {false, false, false},
	} {
		if d := rules.Decide(testRequest(t, line)); [3]bool{d.Write, d.Listed, d.OnceOnly} != want {
			t.Errorf("%s: %+v", line, d)
		}
	}
}

func TestMissingPartsDeny(t *testing.T) {
	req := testRequest(t, "GET https://example.com")
	for _, d := range []Decision{
		(*Rules)(nil).Decide(req), new(Rules).Decide(req), NewRules(nil, nil).Decide(req), NewRules(nil, nil).Decide(Request{}),
	} {
		if d.Verdict != Deny || d.Rule == "" {
			t.Errorf("%+v", d)
		}
	}
}

func TestServiceURL(t *testing.T) {
	rules := testRules(t, "[services.shop]")
	for ref, want := range map[string]string{
		"/v1/orders?a=b":         "https://api.shop.example/v1/orders?a=b",
		"/daily":                 "https://stats.shop.example/daily",
		"/\t/evil.example":       "https://api.shop.example//evil.example",
		"https://evil.example/x": "https://evil.example/x",
		"//evil.example":         "", `/\evil.example`: "", "@evil.example": "", ".evil.example": "", "": "",
	} {
		if u, err := rules.ServiceURL("shop", "get", ref); (err != nil) != (want == "") || err == nil && u.String() != want {
			t.Errorf("%q: %v, %v", ref, u, err)
		}
	}
	if _, err := rules.ServiceURL("bank", "GET", "/"); !errors.Is(err, ErrUnknownService) {
		t.Error(err)
	}
}

func TestPatternFor(t *testing.T) {
	rules := testRules(t, "[services.shop]")
	for line, want := range map[string]string{
		"POST https://a.example:8443/x%2fy?z": "POST https://a.example:8443/x%2Fy",
		"GET https://a.example":               "GET https://a.example/",
		"WS wss://a.example/room":             "WS wss://a.example",
		"POST /graphql shop query":            "GET https://api.shop.example/graphql",
		"POST /graphql shop":                  "", "GET /a/*": "", "GET /a/%2A": "", "GET https://*.example": "", "GET|PUT /a": "", "* /a": "",
	} {
		if got, ok := rules.PatternFor(testRequest(t, line)); got != want || ok != (want != "") {
			t.Errorf("%s: %q, %v", line, got, ok)
		}
	}
}

func TestAPolicysOwnTests(t *testing.T) {
	failures := testRules(t, `[services.shop]
[[test]]
request = "get /v1/orders"
service = "shop"
expect = "allow"
[[test]]
request = "GET https://example.com"
expect = "allow"
[[test]]
request = "GET https://example.com"
service = "shpo"
expect = "deny"`).Test()
	if len(failures) != 2 || !strings.HasPrefix(failures[0].Error(), "p.toml:7:1: ") ||
		!strings.Contains(failures[0].Error(), "network.unlisted") || !strings.Contains(failures[1].Error(), "unknown service") {
		t.Error(failures)
	}
}

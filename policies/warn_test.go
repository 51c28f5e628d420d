package policies

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var someTools = []string{"fetch", "browser_click"}

func TestWarnings(t *testing.T) {
	const net, shop = "[network]\n", "[services.shop]\n"
	for policy, want := range map[string]string{
		net + "allow = ['GET https://a.x/b/*']\ndeny = ['* https://*.x/B/**']": `3:10 never_applies "* https://*.x/B/**" in network.deny`,
		net + "allow = ['GET https://a.x/**']\ndeny = ['* https://a.x/*']":     "",
		net + "allow = ['WS wss://a.x']\nask = ['* https://a.x']":              "",
		net + "ask = ['PUT https://a.x']\ndeny = ['* https://*']":              "3:8 never_applies network.deny",
		net + "deny = ['GET https://é.x', 'get https://É.x']":                  "3:28 never_applies repeats",
		net + "allow = ['* wss://a.x']":                                        `3:10 never_applies "WS wss://a.x"`,
		net + "allow = ['GET http://localhost:3000']":                          `3:10 never_applies add "localhost:3000"`,
		net + "allow = ['GET http://127.0.0.1:*']\ninternal = ['localhost:1']": "",
		net + "allow = ['GET http://192.0.2.1']":                               "3:10 never_applies special-purpose",
		net + "internal = ['wiki.corp']":                                       "3:13 unreached needs a rule",
		net + "internal = ['*.corp']\nunlisted = 'ask'":                        "",
		net + "internal = ['*.com']\nunlisted = 'ask'":                         "3:13 broad under com",
		net + "graphql = ['https://a.x/graphql']":                              "3:12 unreached no rule",
		net + "allow = ['POST https://*']":                                     "3:10 broad any host",
		net + "allow = ['GET https://*.github.io', 'GET https://*.a.co.uk']":   "3:10 broad under github.io",
		net + "share_with = ['https://a.x']":                                   "3:15 never_applies there are none",
		shop + "allow = ['POST /batch/x']":                                     "3:10 never_applies `never`",
		shop + "deny = ['GET https://a.x']":                                    "3:9 never_applies only at",
		shop + "allow = ['* /**']":                                             "3:10 broad anywhere",
		shop + "writes = 'allow'":                                              `3:10 broad write "ask"`,
		shop + "share_with = ['https://*']":                                    "3:15 broad any host",
		shop + "share_with = ['example.com']":                                  `3:15 unknown "https://example.com"`,
		shop + "share_with = ['https://a.x']\nprivate = false":                 "3:15 never_applies private = false",
		"[files]\nshare_with = ['shop']":                                       "3:15 unreached [services.shop]",
		"[services.shpo]":                                                      `2:11 unknown did you mean "shop"`,
		"[tools]\ndeny = ['fecth', 'browser_*']":                               `3:9 never_applies did you mean "fetch"`,
		"[browser]\nevaluate = 'allow'\n[logins.a]":                            "3:12 broad saved logins",
		"[browser]\nevaluate = 'allow'":                                        "",
		strings.Replace(string(defaultPolicy), "version = 1", "", 1):           "",
	} {
		got, parts := testRules(t, policy).Warnings(someTools), strings.SplitN(want, " ", 3)
		if want == "" && len(got) == 0 {
			continue
		}
		if want == "" || len(got) != 1 || fmt.Sprintf("%d:%d", got[0].Line, got[0].Column) != parts[0] ||
			string(got[0].Kind) != parts[1] || !strings.Contains(got[0].Message, parts[2]) {
			t.Errorf("%s\ngot %+v, want %s", policy, got, want)
		}
	}
}

func TestRemovingWhatNeverAppliesChangesNoVerdict(t *testing.T) {
	r, removed := rand.New(rand.NewPCG(7, 7)), 0
	const hosts = "a.x api.shop.example stats.shop.example localhost 10.0.0.1 192.0.2.1"
	var requests []Request
	for range 600 {
		host := oneOf(r, hosts) + oneOf(r, ":443 :443 :81")
		line := oneOf(r, "GET HEAD POST PUT") + " https://" + host + randomPath(r, "a a b batch graphql A %61 a%2Fb a;x /")
		if r.IntN(8) == 0 {
			line = "WS wss://" + host
		}
		requests = append(requests, testRequest(t, line+strings.Repeat(" shop", r.IntN(2))+strings.Repeat(" query", r.IntN(2))))
	}
	for range 60 {
		lines := []string{"network.internal = ['localhost:81']", "network.unlisted = " + oneOf(r, "'ask' 'deny'"), "network.graphql = ['https://a.x/a']"}
		for _, key := range strings.Fields("network.allow network.ask network.deny services.shop.allow services.shop.ask services.shop.deny") {
			lines = append(lines, key+" = [")
			for range r.IntN(5) {
				origin := oneOf(r, hosts+" * * *.x *.shop.example") + oneOf(r, ":443 :443 :* :81")
				rule := oneOf(r, "* * GET HEAD POST GET|POST") + " https://" + origin + randomPath(r, "a A batch * a;x %61") + strings.Repeat("/**", r.IntN(2))
				if r.IntN(6) == 0 {
					rule = oneOf(r, "WS WS *") + " wss://" + origin
				} else if key[0] == 's' && r.IntN(2) == 0 {
					rule = oneOf(r, "* GET POST") + " " + randomPath(r, "a batch *") + oneOf(r, "/** /a /*")
				}
				lines = append(lines, "'"+rule+"',")
			}
			lines = append(lines, "]")
		}
		whole := testRules(t, strings.Join(lines, "\n"))
		for _, w := range whole.Warnings(nil) {
			if w.Kind != NeverApplies {
				continue
			}
			removed++
			without := testRules(t, strings.Join(slices.Delete(slices.Clone(lines), w.Line-2, w.Line-1), "\n"))
			for _, req := range requests {
				if was, now := whole.Decide(req), without.Decide(req); was.Verdict != now.Verdict {
					t.Fatalf("%s\nbut %s %s goes from %+v to %+v under\n%s", w.Message, req.Method, req.URL, was, now, strings.Join(lines, "\n"))
				}
			}
		}
	}
	if removed < 100 {
		t.Errorf("only %d rules were tried", removed)
	}
}

func TestAHomeNetworkIsNoPublicSuffix(t *testing.T) {
	for host, want := range map[string]bool{"*.home.arpa": false, "*.co.uk": true} {
		if _, got := (site{host, anyPort}).publicSuffix(); got != want {
			t.Errorf("%s: %v", host, got)
		}
	}
}

package policies

import (
	"strings"
	"testing"
	"time"
)

const testFullTeam = `version = 1
name = "Shop"
serial = 7
[network]
allow = ["GET https://docs.example", "* http://localhost:*"]
ask = ["POST https://docs.example/feedback"]
deny = ["* https://api.shop.example/admin/**"]
unlisted = "deny"
internal = ["localhost:3000"]
[services.github]
[services.store]
writes = "ask"
share_with = ["github"]
types = ["application/json"]
price = { "POST /v1/search" = 0.5 }
[services.store.definition]
origins = ["https://api.shop.example"]
reads = ["GET /v1/orders/*", "POST /v1/search"]
writes = ["GET /v1/orders/cancel"]
[browser]
evaluate = "deny"
uploads = "ask"
[logins.portal]
[programs.jq]
sha256 = "1111111111111111111111111111111111111111111111111111111111111111"
[downloads]
types = ["pdf", "exe"]
[tools]
deny = ["save_*"]
[limits]
time = "10m"
requests = 1000000
[cost]
task = 0.25
global = 5
fleet = 50
ledger = "postgres://db.example/gatehouse"
[[test]]
request = "GET /v1/orders/cancel"
service = "store"
expect = "ask"
`

func teamFault(data []byte) error { _, err := ParseTeam("f", data); return err }

func testTeam(t testing.TB, text string) *Team {
	t.Helper()
	if !strings.HasPrefix(text, "version") {
		text = "version = 1\nserial = 1\n" + text
	}
	team, err := ParseTeam("team.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return team
}

const openPolicy = `[network]
allow = ["* https://*", "* http://localhost:*", "WS wss://*"]
internal = ["localhost"]
[services.shop]
writes = "allow"
private = false
`

func expectUnder(t *testing.T, rules *Rules, cases map[string]string) {
	t.Helper()
	for line, want := range cases {
		d := rules.Decide(testRequest(t, line))
		if got := d.Verdict.String() + " " + d.Rule; !strings.HasPrefix(got, want) || d.Team != IsTeamRule(d.Rule) || d.Team && !d.OnceOnly {
			t.Errorf("%s: got %+v, want %s", line, d, want)
		}
	}
}

func TestATeamsRulesGoByMethodAndURL(t *testing.T) {
	expectUnder(t, testRules(t, openPolicy).Under(testTeam(t, testFullTeam)), map[string]string{
		"GET https://docs.example/a":            "allow network.allow",
		"POST https://docs.example/feedback":    "ask team.network.ask",
		"GET https://other.example/":            "deny team.network.unlisted",
		"GET https://stats.shop.example/ shop":  "deny team.network.unlisted",
		"GET /admin/x":                          "deny team.network.deny",
		"GET //ADMIN/x shop":                    "deny team.network.deny",
		"GET /v1/orders/1 shop":                 "allow services.shop.reads",
		"GET /v1/orders/cancel shop":            "ask team.services.store.writes",
		"GET /v1/orders/%63ancel":               "ask team.services.store.writes",
		"POST https://API.shop.example./v1/pay": "ask team.services.store.writes",
		"POST /graphql shop query":              "ask team.services.store.writes",
		"GET http://localhost:3000/":            "allow network.allow",
		"GET http://localhost:4000/":            "deny team.network.internal",
	})
}

func TestAnOddSpellingOrAWebSocketPassesNoTeamRule(t *testing.T) {
	team := testTeam(t, "network.ask = ['* https://chat.example']\n[services.s]\nreads = 'deny'\ndefinition = {origins = ['https://api.shop.example'], reads = ['GET /v1/orders']}")
	expectUnder(t, testRules(t, openPolicy).Under(team), map[string]string{
		"GET /V1//orders shop":   "deny team.services.s.reads",
		"POST /v1/pay shop":      "allow services.shop.writes",
		"WS wss://chat.example/": "ask team.network.ask",
		"WS wss://talk.example/": "allow network.allow",
	})
}

func TestWhatTheTeamCallsAWriteMeetsTheLocalRuleOnWrites(t *testing.T) {
	team := testTeam(t, "[services.s.definition]\norigins = ['https://api.shop.example']\nreads = ['GET /v1/orders']")
	rules := testRules(t, "[services.shop]").Under(team)
	for line, write := range map[string]bool{"GET /v1/orders shop": false, "POST /v1/search shop": true, "POST /graphql shop query": true} {
		if d := rules.Decide(testRequest(t, line)); d.Write != write || (d.Verdict == Ask) != write {
			t.Errorf("%s: %+v", line, d)
		}
	}
}

func TestATeamsAllowListBindsPagesAndHandOvers(t *testing.T) {
	local := testRules(t, "network.unlisted = 'ask'\nbrowser.page_load = 'allow'")
	const list = "network.unlisted = 'deny'\n"
	for _, c := range []struct {
		team string
		page Page
		want Verdict
	}{
		{"", Page{Kind: Load}, Allow},
		{"browser.page_load = 'rules'", Page{Kind: Load}, Deny},
		{list, Page{Kind: Load}, Deny},
		{list + "browser.page_load = 'allow'", Page{Kind: Load}, Allow},
		{list + "browser.page_load = 'allow'", Page{Kind: Navigation, HandOver: true}, Deny},
		{"network.unlisted = 'ask'", Page{Kind: Navigation, HandOver: true}, Allow},
	} {
		req := testRequest(t, "GET https://cdn.example/")
		req.Page = &c.page
		if d := local.Under(testTeam(t, c.team)).Decide(req); d.Verdict != c.want || d.Team != (c.want == Deny) {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}

func TestATeamLowersWhatIsNoRequest(t *testing.T) {
	team := testTeam(t, testFullTeam)
	rules := testRules(t, openPolicy+"[logins.portal]\n[logins.bank]\n[programs.mine]\nfile = 'a'\nsha256 = '"+strings.Repeat("1", 64)+
		"'\n[programs.jq]\nfile = 'b'\nsha256 = '"+strings.Repeat("2", 64)+"'\n[[test]]\nrequest = 'GET https://other.example/'\nexpect = 'allow'").Under(team)
	p := rules.Policy
	hidden, _ := p.Tools.Denies("save_skill")
	typeRule, _ := team.RefusesType(testURL(t, "https://api.shop.example/"), "text/html")
	jsonRule, _ := team.RefusesType(testURL(t, "https://api.shop.example/"), "application/json")
	settings := DefaultSettings().Under(team)
	for what, holds := range map[string]bool{
		"limits":      p.Limits.Time == 10*time.Minute && p.Limits.Requests == 10_000,
		"caps":        p.Cost == Cost{Task: Dollar / 4, Workspace: 10 * Dollar},
		"settings":    settings.GlobalCap == 5*Dollar && *settings.FleetCap == 50*Dollar && settings.Ledger == team.Ledger,
		"downloads":   strings.Join(p.Downloads.Types, " ") == "pdf",
		"logins":      len(p.Logins) == 1,
		"programs":    len(p.Programs) == 1 && p.Programs["mine"].File == "a",
		"tools":       hidden == "team.tools.deny: save_*" && !p.Tools.Hides("fetch"),
		"types":       typeRule == "team.services.store.types" && jsonRule == "",
		"evaluate":    rules.Judge(Decision{Verdict: p.Browser.Evaluate, Rule: "browser.evaluate"}).Rule == "team.browser.evaluate",
		"export":      !rules.Judge(Decision{Verdict: p.Files.Export, Rule: "files.export"}).Team,
		"prices":      rules.PriceOf(testRequest(t, "POST /v1//search shop")) == Dollar/2 && rules.PriceOf(testRequest(t, "GET /v1/orders/1 shop")) == 0,
		"local tests": len(rules.Test()) == 0,
	} {
		if !holds {
			t.Errorf("%s: %+v", what, p)
		}
	}
}

func TestDataThatTheTeamCallsPrivateStaysSoWhenItsLocalServiceIsGone(t *testing.T) {
	team := testTeam(t, testFullTeam)
	rules := testRules(t, openPolicy+"share_with = ['https://docs.example', 'work']").Under(team)
	source, private := rules.SourceOf(testRequest(t, "GET /v1/orders/1 shop"))
	docs, github := testURL(t, "https://docs.example/"), testURL(t, "https://api.github.com/")
	if !private || rules.MayFlow(source, Destination{URL: docs}) || !rules.MayFlow(source, Destination{github, "work"}) {
		t.Errorf("%+v, private: %v", source, private)
	}
	without := NewRules(rules.Local().Policy, nil).Under(team)
	for _, to := range []Destination{{URL: github}, {docs, "github"}} {
		if d := without.TeamFlow(source, to); d.Verdict != Deny || d.Rule != "team.services.store.share_with" {
			t.Errorf("%+v: %+v", to, d)
		}
	}
}

func TestAClosedTeamRefusesAllWithItsReason(t *testing.T) {
	rules := testRules(t, openPolicy).Under(ClosedTeam("its signature is bad"))
	for _, d := range []Decision{rules.Decide(testRequest(t, "GET https://docs.example/")), rules.Judge(Decision{Verdict: Allow, Rule: "cost"})} {
		if d.Verdict != Deny || !d.Team || d.Reason != "its signature is bad" {
			t.Errorf("%+v", d)
		}
	}
	if rule, denied := rules.Policy.Tools.Denies("fetch"); !denied || !strings.Contains(rule, "its signature is bad") || rules.Policy.Tools.Hides("fetch") {
		t.Errorf("the tool: %q", rule)
	}
}

func TestFaultsInATeamPolicy(t *testing.T) {
	const head = "version = 1\nserial = 1\n"
	for text, want := range map[string]string{
		"":                                 "serial is missing",
		"version = 1\nserial = 0":          "serial must be a whole number",
		head + "files.input = '~'":         "files.input cannot be in a team policy",
		head + "downloads.scan = ['x']":    "downloads.scan cannot be in a team policy",
		head + "[model]":                   "model cannot be in a team policy",
		head + "[services.shop]":           "add [services.shop.definition]",
		head + "files.share_with = ['my']": "not one of the team policy's services",
		head + "cost.fleet = 5":            "needs cost.ledger",
		head + "[services.github]\n[services.b.definition]\nextends = 'github'": "are both at",
		head + "[[test]]\nrequest = 'GET https://a.example/'\nexpect = 'deny'":  "it expects deny",
	} {
		if err := teamFault([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

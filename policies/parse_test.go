package policies

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const testFullPolicy = `version = 1
[network]
unlisted = "Ask"
share_with = ["notion", "https://Hooks.example.com/"]
[services.shop]
writes = "deny"
private = false
types = ["Application/JSON", "text/*"]
price = { "POST /v1/search" = 0.01 }
[browser]
page_load = "allow"
evaluate = "deny"
screenshots = "all"
[logins.portal]
share_with = ["shop"]
[downloads]
types = [".PDF"]
max_size = "100 MB"
scan = ["clamscan"]
[files]
input = 'C:\shop'
[programs.wc]
file = "wc.wasm"
sha256 = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789ABCDEF"
[tools]
deny = ["browser_*"]
[limits]
time = "1h30m"
idle = "90 s"
memory = "1.5gib"
requests = 1_000
[cost]
task = 2
`

func TestEveryPartOfAPolicyIsRead(t *testing.T) {
	p, err := ParsePolicy("p", []byte(testFullPolicy))
	if err != nil {
		t.Fatal(err)
	}
	shop := p.Services["shop"]
	rule, denied := p.Tools.Denies("browser_click")
	_, fetchDenied := p.Tools.Denies("fetch")
	for i, pair := range [][2]any{
		{p.Network.Unlisted, Ask}, {p.Network.ShareWith, []string{"notion", "https://hooks.example.com"}},
		{[]Verdict{shop.Reads, shop.Writes}, []Verdict{Allow, Deny}}, {shop.Private, false}, {shop.Prices[0].Amount.String(), "$0.01"},
		{shop.AcceptsType("application/JSON; charset=utf-8") && shop.AcceptsType("text/csv"), true},
		{shop.AcceptsType("") || shop.AcceptsType("image/png") || shop.AcceptsType("text/csv, image/png"), false},
		{p.Browser, Browser{true, Deny, Ask, "all"}}, {p.Logins["portal"].ShareWith, []string{"shop"}},
		{p.Downloads, Downloads{[]string{"pdf"}, 100_000_000, []string{"clamscan"}}}, {p.Downloads.MaxSize.String(), "100MB"},
		{p.Files.ExportTo, `C:\shop`}, {p.Programs["wc"].File, "wc.wasm"}, {rule, "tools.deny: browser_*"}, {denied && !fetchDenied, true},
		{p.Limits.Time, 90 * time.Minute}, {p.Limits.Idle, 90 * time.Second}, {p.Limits.Memory.String(), "1536MiB"},
		{p.Limits.Requests, int64(1000)}, {p.Limits.Disk, GiB}, {p.Cost, Cost{2 * Dollar, 10 * Dollar}}, {len(p.Hash), 64},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%d: %v, want %v", i, pair[0], pair[1])
		}
	}
}

func TestSavedAndEmptyFilesReadLikeCleanOnes(t *testing.T) {
	parse := func(text string) *Policy {
		p, err := ParsePolicy("", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		p.Hash, p.text = "", nil
		return p
	}
	saved := strings.ReplaceAll(testFullPolicy, "\n", "\r\n")
	for _, text := range []string{"\uFEFF" + saved, "\xff\xfe" + strings.Join(strings.Split(saved, ""), "\x00") + "\x00"} {
		if !reflect.DeepEqual(parse(text), parse(testFullPolicy)) {
			t.Errorf("%s reads differently", quote(text))
		}
	}
	for _, text := range []string{"", "# nothing\n", "version = 1"} {
		if !reflect.DeepEqual(parse(text), EmptyPolicy()) {
			t.Errorf("%q is not the empty policy", text)
		}
	}
}

func TestTheDefaultPolicyPassesItsTests(t *testing.T) {
	p, err := ParsePolicy("default.toml", DefaultPolicyFile())
	if err != nil {
		t.Fatal(err)
	}
	if failures := NewRules(p, nil).Test(); len(p.Tests) < 3 || failures != nil {
		t.Errorf("%d tests: %v", len(p.Tests), failures)
	}
}

// expectFaults takes, for each text, the "line:column" and a part of the message that it must get.
func expectFaults(t *testing.T, parse func([]byte) error, start string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		place, words, _ := strings.Cut(want, " ")
		err := parse([]byte(start + text))
		if fault, ok := errors.AsType[*FileError](err); !ok || !strings.HasPrefix(fault.Error(), "f:"+place) || !strings.Contains(fault.Message, words) {
			t.Errorf("%s: %v; want %s", quote(text), err, want)
		}
	}
}

func policyFault(data []byte) error   { _, err := ParsePolicy("f", data); return err }
func serviceFault(data []byte) error  { _, err := ParseService("s", "f", data, nil); return err }
func settingsFault(data []byte) error { _, err := ParseSettings("f", data); return err }

func TestFaultsInAPolicy(t *testing.T) {
	expectFaults(t, policyFault, "", map[string]string{
		"[network]":                        "1:1 version is missing",
		"version = 2\nx = 1":               "1:11 unknown version 2",
		"version = '1'":                    "1:11 no quotes",
		"#\n# caf\xe9":                     "2:6 save the file as UTF-8",
		strings.Repeat("#", MaxFileSize+1): "1:1 limit of 4MiB",
		"a = [" + strings.Repeat("1,", maxValues) + "]": "1: limit of 250000 values",
		"a = " + strings.Repeat("[", 1<<20):             "1: nested",
		strings.Repeat("a.", 1000) + "a = 1":            "1:33 nested",
	})
	expectFaults(t, policyFault, "version = 1\n[network]\n", map[string]string{
		`alow = []`:                   `3:1 did you mean "allow"`,
		`Deny = []`:                   `3:1 did you mean "deny"`,
		`requests = 1`:                `3:1 move it to [limits]`,
		"deny = []\ndeny = []":        `4:1 already defined on line 3`,
		`[network]`:                   `3:2 already defined on line 2`,
		`[limts]`:                     `3:2 did you mean "limits"`,
		`unlisted = "aks"`:            `3:12 did you mean "ask"`,
		`unlisted = "allow"`:          `3:12 must be "ask" or "deny"`,
		`unlisted = ask`:              `3:12 unlisted = "ask"`,
		`allow = "GET https://a"`:     `3:9 write ["GET https://a"]`,
		`allow = [1]`:                 `3:10 text in quotes`,
		`allow = [“GET https://a”]`:   `3:10 allow = ["GET https://a"]`,
		`allow = ["example.com"]`:     `3:10 write "GET https://example.com"`,
		`allow = ["GET example.com"]`: `3:10 write "GET https://example.com"`,
		`allow = ["GET /x"]`:          `3:10 no origin`,
		`allow = ["GET https://é", "GTE https://a"]`: `3:27 did you mean "GET"`,
		`allow = ["GET,PUT https://a"]`:              `3:10 joined by |`,
		`allow = ["GET htps://a"]`:                   `3:10 did you mean "https"`,
		`allow = ["GET https://a*.b"]`:               `3:10 *.example.com`,
		`allow = ["GET https://a@b"]`:                `3:10 user name`,
		`allow = ["GET https://a:x"]`:                `3:10 port`,
		`allow = ["GET https://a/**/b"]`:             `3:10 must come last`,
		`allow = ["GET https://a/*.pdf"]`:            `3:10 whole segment`,
		`allow = ["GET https://a/{id}"]`:             `3:10 write * in place`,
		`allow = ["GET https://a/b/../c"]`:           `3:10 . or ..`,
		`allow = ["GET https://a/b?c"]`:              `3:10 query`,
		`allow = ["WS wss://a/b"]`:                   `3:10 no path`,
		`allow = ["WS https://a"]`:                   `3:10 only with wss`,
		`internal = ["http://a:1/"]`:                 `3:13 write "a:1"`,
		`internal = ["*"]`:                           `3:13 whole private network`,
		"[services]\nreads = 'allow'":                `4:9 named table`,
		"[limits]\nrequests = -1":                    `4:12 from 1 to`,
		"[limits]\ntime = '-1h'":                     `4:8 negative`,
		"[limits]\ntime = '99999999999999d'":         `4:8 from 1ms to 365d`,
		"[limits]\nmemory = 512":                     `4:10 "100MiB"`,
		"[limits]\ndisk = '5 GiBs'":                  `4:8 did you mean "GiB"`,
		"[cost]\ntask = nan":                         `4:8 from 0 to`,
		"[files]\ninput = \"C:\\Users\\me\"":         `4: input = 'C:\Users\me'`,
		"[files]\ninput = \"C:\\temp\\new\"":         `4:9 'C:\temp\new'`,
		"[[test]]\nrequest = 'GET https://a'":        `3:3 expect is missing`,
		"[[test]]\nrequest='GET a'\nexpect='deny'":   `4:9 not absolute`,
	})
	if err := policyFault([]byte("version = 1\nb = 1\nlimits.tabs = 0")); strings.Count(err.Error(), "\n") != 1 {
		t.Errorf("want both faults: %v", err)
	}
}

func TestFaultsInServicesAndSettings(t *testing.T) {
	expectFaults(t, serviceFault, "version = 1\nauth.headers.Key = '{key}'\n", map[string]string{
		``:                                   `1:1 origins must say`,
		`origins = []`:                       `3:1 origins must say`,
		`origins = ["http://a.example"]`:     `3:12 only over https`,
		`origins = ["a.example"]`:            `3:12 write "https://a.example"`,
		`origins = ["https://a.example/v1"]`: `3:12 no path`,
		`origins = ["https://*.example"]`:    `3:12 exact hosts`,
		`extends = "gmial"`:                  `3:11 unknown service`,
	})
	expectFaults(t, serviceFault, "version = 1\norigins = ['http://localhost:1']\n[auth]\n", map[string]string{
		`type = "oath"`:                                           `4:8 did you mean "oauth"`,
		`headers = { Key = "literal" }`:                           `4:11 where the secret goes`,
		`headers = { Host = "{key}" }`:                            `4:13 only Gatehouse`,
		`headers = { A = "{key}", a = "b" }`:                      `4:26 same header`,
		`headers = { A = "{key}\r\nB: c" }`:                       `4:17 control character`,
		"query.k = '{key}'\nclient_id = 'x'":                      `5:13 does not go with`,
		`type = "client_credentials"`:                             `3:2 token_url is missing`,
		"type='client_credentials'\ntoken_url='http://a.example'": `5:11 only over https`,
	})
	expectFaults(t, settingsFault, "version = 1\n", map[string]string{
		`ask.timout = "1m"`:           `2:5 did you mean "timeout"`,
		`network.proxy = "proxy:1"`:   `2:17 http://`,
		`model.price = { input = 1 }`: `2:15 output is missing`,
	})
}

func TestExtendsLeavesItsBaseAlone(t *testing.T) {
	base, err := ParseService("a", "f", []byte(`version = 1
title = "First"
origins = ["HTTPS://A.example:443/"]
never = ["* /x"]
auth = { type = "key", headers = { A = "{key} {id}" }, query = { k = "{key}" } }`), nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := ParseService("b", "f", []byte("version = 1\nextends = 'a'\nauth.headers.B = '{b}'"), func(string) *Service { return base })
	if err != nil {
		t.Fatal(err)
	}
	if s.Title != "b" || s.Origins[0] != "https://a.example" || s.Never.Len() != 1 || s.Hash == base.Hash ||
		!slices.Equal(s.Auth.Secrets(), []string{"b", "key"}) || !slices.Equal(base.Auth.Secrets(), []string{"id", "key"}) {
		t.Errorf("%+v from %+v", s, base)
	}
}

const testSettings = `version = 1
ask.timeout = "2 min"
cost.global = 0.5
model = { provider = "openai", price = { input = 3, output = 15.00 } }
network.proxy = "http://proxy.example:3128"
journal.keep = "7d"`

func TestSettings(t *testing.T) {
	s, err := ParseSettings("f", []byte(testSettings))
	if err != nil {
		t.Fatal(err)
	}
	if s.AskTimeout != 2*time.Minute || s.PendingAfter != 45*time.Second || s.GlobalCap != Dollar/2 || s.JournalKeep != 7*day ||
		s.Proxy != "http://proxy.example:3128" || *s.Model.Price != (ModelPrice{3 * Dollar, 15 * Dollar, 3 * Dollar, 3 * Dollar}) {
		t.Errorf("%+v", s)
	}
}

func FuzzFiles(f *testing.F) {
	for _, seed := range []string{testFullPolicy, testShop, testSettings, testFullTeam, "version=1\n[[test]]\n[test.a]\nb=[{c=[]}]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, err := range []error{policyFault(data), serviceFault(data), settingsFault(data), teamFault(data)} {
			if fault, ok := errors.AsType[*FileError](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
				t.Fatalf("an error with no place: %v", err)
			}
		}
	})
}

func TestKindOf(t *testing.T) {
	for text, want := range map[string]Kind{
		testFullPolicy: PolicyKind, testShop: ServiceKind, testSettings: SettingsKind, testFullTeam: TeamKind, "ask = []": PolicyKind, "[": PolicyKind,
	} {
		if got := KindOf([]byte(text)); got != want {
			t.Errorf("%s is a %s file, not %s", quote(text), want, got)
		}
	}
}

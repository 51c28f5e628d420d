package policies

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A widenCase gives one key a narrow and a wide value; "" leaves the key out. The
// field is the one that the key fills. If both is set, each direction widens.
type widenCase struct {
	field, key, narrow, wide string
	both                     bool
}

const (
	widenRule = `["GET https://a.example"]`
	widenPath = `["GET /a"]`
	widenSite = `["https://b.example"]`
)

func widenProgram(file, digit string) string {
	return fmt.Sprintf("{file = %q, sha256 = %q}", file, strings.Repeat(digit, 64))
}

var policyWidenCases = []widenCase{
	{"Network.Allow", "network.allow", "", widenRule, false},
	{"Network.Ask", "network.ask", "", widenRule, true},
	{"Network.Deny", "network.deny", widenRule, "", false},
	{"Network.Unlisted", "network.unlisted", "", `"ask"`, false},
	{"Network.GraphQL", "network.graphql", "", `["https://a.example/graphql"]`, true},
	{"Network.Internal", "network.internal", "", `["wiki.example"]`, true},
	{"Network.Internal", "network.internal", "", `["localhost:3000", "10.0.0.1", "::1"]`, false},
	{"Network.ShareWith", "network.share_with", "", widenSite, false},
	{"Services.Reads", "services.shop", "", "{}", false},
	{"Services.Reads", "services.shop.reads", `"ask"`, `"allow"`, false},
	{"Services.Writes", "services.shop.writes", `"deny"`, `"ask"`, false},
	{"Services.Allow", "services.shop.allow", "[]", widenPath, false},
	{"Services.Ask", "services.shop.ask", "[]", widenPath, true},
	{"Services.Deny", "services.shop.deny", widenPath, "[]", false},
	{"Services.Private", "services.shop.private", "true", "false", false},
	{"Services.ShareWith", "services.shop.share_with", "[]", widenSite, false},
	{"Services.Types", "services.shop.types", `["text/csv"]`, "[]", false},
	{"Services.Types", "services.shop.types", `["text/csv"]`, `["text/csv", "text/html"]`, false},
	{"Services.Prices.Amount", "services.shop.price", `{"GET /a" = 2.0}`, `{"GET /a" = 1.0}`, true},
	{"Services.Prices.Operations", "services.shop.price", `{"GET /a" = 1.0}`, `{"GET /b" = 1.0}`, true},
	{"Browser.PageLoad", "browser.page_load", "", `"allow"`, false},
	{"Browser.Evaluate", "browser.evaluate", "", `"allow"`, false},
	{"Browser.Uploads", "browser.uploads", `"deny"`, "", false},
	{"Browser.Screenshots", "browser.screenshots", "", `"all"`, true},
	{"Logins.ShareWith", "logins.portal", "", "{}", false},
	{"Logins.ShareWith", "logins.portal.share_with", "[]", widenSite, false},
	{"Downloads.Types", "downloads.types", `["pdf"]`, "", false},
	{"Downloads.Types", "downloads.types", `[]`, `["pdf"]`, false},
	{"Downloads.MaxSize", "downloads.max_size", `"1MiB"`, "", false},
	{"Downloads.Scan", "downloads.scan", "", `["scan"]`, true},
	{"Files.Input", "files.input", `"~/a"`, `"~/b"`, true},
	{"Files.NamesExportTo", "files.export_to", "", `"~/Downloads/Gatehouse"`, true},
	{"Files.ExportTo", "files.export_to", "", `"~/b"`, true},
	{"Files.Export", "files.export", "", `"allow"`, false},
	{"Files.ShareWith", "files.share_with", "", widenSite, false},
	{"Programs.File", "programs.wc", "", widenProgram("~/a", "0"), false},
	{"Programs.File", "programs.wc", widenProgram("~/b", "0"), widenProgram("~/a", "0"), true},
	{"Programs.SHA256", "programs.wc", widenProgram("~/a", "1"), widenProgram("~/a", "0"), true},
	{"Tools.Deny", "tools.deny", `["fetch"]`, "", false},
	{"Limits.Time", "limits.time", "", `"2h"`, false},
	{"Limits.Idle", "limits.idle", `"1s"`, "", false},
	{"Limits.ScriptTime", "limits.script_time", `"1s"`, "", false},
	{"Limits.Memory", "limits.memory", "", `"1GiB"`, false},
	{"Limits.BytesIn", "limits.bytes_in", "", `"2GiB"`, false},
	{"Limits.BytesOut", "limits.bytes_out", "", `"2GiB"`, false},
	{"Limits.Response", "limits.response", "", `"64MiB"`, false},
	{"Limits.Disk", "limits.disk", "", `"2GiB"`, false},
	{"Limits.Requests", "limits.requests", "5", "", false},
	{"Limits.Tabs", "limits.tabs", "", "11", false},
	{"Cost.Task", "cost.task", "0.0", "", false},
	{"Cost.Workspace", "cost.workspace", "", "10.01", false},
}

var serviceWidenCases = []widenCase{
	{"Origins", "origins", `["https://a.example"]`, `["https://a.example", "https://b.example"]`, true},
	{"Reads", "reads", "", widenPath, false},
	{"Writes", "writes", widenPath, "", false},
	{"EachTime", "each_time", widenPath, "", false},
	{"Never", "never", widenPath, "", false},
	{"GraphQL", "graphql", "", `["/graphql"]`, true},
	{"Auth", "auth", `{type = "key", headers = {A = "{key}"}}`, `{type = "key", query = {a = "{key}"}}`, true},
}

var settingsWidenCases = []widenCase{
	{"AskTimeout", "ask.timeout", "", `"1h"`, false},
	{"PendingAfter", "ask.pending_after", `"5s"`, "", false},
	{"GlobalCap", "cost.global", "", "26.0", false},
	{"Ledger", "cost.ledger", "", `"postgres://db.example/g"`, true},
	{"Member", "cost.member", `"a"`, `"b"`, true},
	{"FleetCap", "cost.fleet", "1.0", "2.0", false},
	{"Model.Provider", "model.provider", `"anthropic"`, `"openai"`, true},
	{"Model.Name", "model.name", "", `"m"`, true},
	{"Model.BaseURL", "model.base_url", "", `"https://a.example"`, true},
	{"Model.API", "model", `{provider = "openai", api = "chat"}`, `{provider = "openai", api = "responses"}`, true},
	{"Model.Price", "model.price", "{input = 2.0, output = 1.0}", "{input = 1.0, output = 1.0}", true},
	{"BrowserPath", "browser.path", "", `"~/chrome"`, true},
	{"Proxy", "network.proxy", "", `"http://proxy.example:3128"`, true},
	{"JournalKeep", "journal.keep", "", `"1d"`, true},
}

type widenKeys map[string]string

func (keys widenKeys) file() []byte {
	text := "version = 1\n"
	for key, value := range keys {
		if value != "" {
			text += key + " = " + value + "\n"
		}
	}
	return []byte(text)
}

func widenRules(t *testing.T, policyKeys, serviceKeys widenKeys) *Rules {
	t.Helper()
	keys := widenKeys{"origins": `["https://a.example"]`, "auth": `{type = "key", headers = {A = "{key}"}}`}
	maps.Copy(keys, serviceKeys)
	service, err := ParseService("shop", "shop.toml", keys.file(), func(string) *Service { return nil })
	if err != nil {
		t.Fatal(err)
	}
	policy, err := ParsePolicy("p.toml", policyKeys.file())
	if err != nil {
		t.Fatal(err)
	}
	return NewRules(policy, map[string]*Service{"shop": service})
}

func checkWidenCases[T any](t *testing.T, cases []widenCase, parse func(widenKeys) T, compare func(T, T) []string, says func(widenCase) string) {
	t.Helper()
	for _, c := range cases {
		narrow, wide := parse(widenKeys{c.key: c.narrow}), parse(widenKeys{c.key: c.wide})
		if got := strings.Join(compare(narrow, wide), "\n"); !strings.Contains(got, says(c)) || strings.Contains(got, "%!") {
			t.Errorf("%s from %s to %s: got %q", c.key, c.narrow, c.wide, got)
		}
		if got := compare(wide, narrow); (len(got) > 0) != c.both {
			t.Errorf("%s from %s to %s: got %q", c.key, c.wide, c.narrow, got)
		}
		if got := compare(wide, parse(widenKeys{c.key: c.wide})); len(got) > 0 {
			t.Errorf("%s unchanged: got %q", c.key, got)
		}
	}
}

func TestWideningsOfEachKey(t *testing.T) {
	key := func(c widenCase) string { return c.key }
	checkWidenCases(t, policyWidenCases, func(keys widenKeys) *Rules { return widenRules(t, keys, nil) }, Widenings, key)
	checkWidenCases(t, serviceWidenCases, func(keys widenKeys) *Rules { return widenRules(t, widenKeys{"services.shop": "{}"}, keys) },
		Widenings, func(widenCase) string { return "service shop: " })
	checkWidenCases(t, settingsWidenCases, func(keys widenKeys) *Settings {
		settings, err := ParseSettings("s.toml", keys.file())
		if err != nil {
			t.Fatal(err)
		}
		return settings
	}, SettingsWidenings, key)
}

func TestEditsThatDoNotWiden(t *testing.T) {
	named := widenKeys{"services.shop": "{}"}
	test := widenKeys{"test": `[{request = "GET https://a.example", expect = "deny"}]`}
	for name, pair := range map[string][2]*Rules{
		"a test":              {widenRules(t, nil, nil), widenRules(t, test, nil)},
		"a title":             {widenRules(t, named, nil), widenRules(t, named, widenKeys{"title": `"Shop"`})},
		"a service not named": {widenRules(t, nil, nil), widenRules(t, nil, widenKeys{"reads": widenPath})},
		"no more input":       {widenRules(t, widenKeys{"files": `{input = "~/a", export_to = "~/b"}`}, nil), widenRules(t, widenKeys{"files.export_to": `"~/b"`}, nil)},
		"ask becomes deny":    {widenRules(t, widenKeys{"network.ask": widenRule}, nil), widenRules(t, widenKeys{"network.deny": widenRule}, nil)},
	} {
		if got := Widenings(pair[0], pair[1]); len(got) > 0 {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestMakingAWriteOfAReadWidensWhereWritesAreFreer(t *testing.T) {
	policy := widenKeys{"services.shop": `{reads = "deny", writes = "allow"}`}
	before := widenRules(t, policy, widenKeys{"reads": widenPath})
	for _, service := range []widenKeys{nil, {"reads": widenPath, "writes": widenPath}, {"reads": widenPath, "each_time": widenPath}} {
		if got := Widenings(before, widenRules(t, policy, service)); len(got) != 1 || !strings.Contains(got[0], "counts as a write") {
			t.Errorf("%v: got %q", service, got)
		}
	}
}

func TestEveryFieldIsClassified(t *testing.T) {
	var walk func(kind reflect.Type, path string, known []string)
	walk = func(kind reflect.Type, path string, known []string) {
		if slices.Contains(known, path) {
			return
		}
		if kind.Kind() == reflect.Map || kind.Kind() == reflect.Slice {
			kind = kind.Elem()
		}
		if kind.Kind() != reflect.Struct {
			t.Errorf("say in widen.go whether a change to %s widens, and add its case here", path)
			return
		}
		for field := range kind.Fields() {
			walk(field.Type, strings.TrimPrefix(path+"."+field.Name, "."), known)
		}
	}
	check := func(kind reflect.Type, cases []widenCase, known ...string) {
		for _, c := range cases {
			known = append(known, c.field)
		}
		walk(kind, "", known)
	}
	check(reflect.TypeFor[Policy](), policyWidenCases, "Hash", "Tests", "file", "text", "Tools.team")
	check(reflect.TypeFor[Service](), serviceWidenCases, "Hash", "Name", "Title", "BuiltIn", "Extends", "Operations", "RateLimit")
	check(reflect.TypeFor[Settings](), settingsWidenCases, "Hash", "Model.Context", "Model.NoDiscount", "Theme")
}

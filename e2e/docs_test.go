package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gatehouse/policies"
)

var (
	tomlBlock = regexp.MustCompile("(?ms)^[ >]*(?:```|~~~)+ *(?i:toml)[^\n]*\n(.*?)^[ >]*(?:```|~~~)")
	// clientTable tells an MCP client's configuration, which is not ours to load.
	clientTable = regexp.MustCompile(`(?m)^\s*\[(mcp_servers|features)\b`)
	versionLine = regexp.MustCompile(`(?m)^\s*version\s*=`)
	// serviceTable tells a fragment of a service's file.
	serviceTable = regexp.MustCompile(`(?m)^\s*\[(rate_limit|operations|auth)\]`)
	originsLine  = regexp.MustCompile(`(?m)^\s*(origins|extends)\s*=`)
)

// exampleService stands for any service that an example names and that is not built in.
const exampleService = "origins = ['https://api.example.com']\nreads = ['GET /v1/**']\n"

// Every TOML block of the manual is found here, so a new one needs no marker. A fragment is completed:
// it gets the version line, a hash written "…" gets digits, and a part of a service gets an origin and a key.
func TestEveryExampleInTheDocsLoadsAndDoesWhatItSays(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	kinds := map[policies.Kind]int{}
	for _, page := range append(pages, "../README.md", "../SECURITY.md", "../ARCHITECTURE.md") {
		data, err := os.ReadFile(page)
		must(t, err)
		text := string(data)
		for _, at := range tomlBlock.FindAllStringSubmatchIndex(text, -1) {
			if block := text[at[2]:at[3]]; !clientTable.MatchString(block) {
				t.Run(fmt.Sprintf("%s:%d", filepath.Base(page), 1+strings.Count(text[:at[0]], "\n")), func(t *testing.T) {
					kinds[tryExample(t, completed(block))]++
				})
			}
		}
	}
	if len(kinds) < 3 {
		t.Errorf("examples of some kind of file were not found: %v", kinds)
	}
}

func completed(block string) []byte {
	block = strings.ReplaceAll(block, `sha256 = "…"`, `sha256 = "`+strings.Repeat("0", 64)+`"`)
	if serviceTable.MatchString(block) && !originsLine.MatchString(block) {
		if !strings.Contains(block, "[auth]") {
			block += "\n[auth]\nheaders = { Authorization = '{key}' }\n"
		}
		block = exampleService + block
	}
	if !versionLine.MatchString(block) {
		block = "version = 1\n" + block
	}
	return []byte(block)
}

func tryExample(t *testing.T, file []byte) policies.Kind {
	kind := policies.KindOf(file)
	switch kind {
	case policies.SettingsKind:
		settings, err := policies.ParseSettings("the example", file)
		must(t, err)
		if settings.Hash = ""; *settings == *policies.DefaultSettings() && !strings.Contains(string(file), "default") {
			t.Error("it changes no setting, and does not say that it shows the defaults")
		}
	case policies.TeamKind:
		_, err := policies.ParseTeam("the example", file) // which runs its tests
		must(t, err)
	case policies.ServiceKind:
		service, err := policies.ParseService("example", "the example", file, policies.BuiltIn)
		must(t, err)
		policy, err := policies.ParsePolicy("a policy", []byte("version = 1\n[services.example]\n"))
		must(t, err)
		rules := policies.NewRules(policy, map[string]*policies.Service{"example": service})
		if service.Extends == "" || strings.Contains(string(file), "reads") { // a built-in service overrules some of its own reads
			tryRules(t, rules, "example", policies.Allow, service.Reads)
		}
		tryRules(t, rules, "example", policies.Ask, service.Writes, service.EachTime)
		tryRules(t, rules, "example", policies.Deny, service.Never)
	default:
		tryPolicy(t, file)
	}
	return kind
}

func tryPolicy(t *testing.T, file []byte) {
	policy, err := policies.ParsePolicy("the example", file)
	must(t, err)
	rules := policies.NewRules(policy, map[string]*policies.Service{})
	for _, name := range slices.Sorted(maps.Keys(policy.Services)) {
		if rules.Services[name] = policies.BuiltIn(name); rules.Services[name] == nil {
			rules.Services[name], err = policies.ParseService(name, "a stand-in", completed("[auth]\nheaders = { Authorization = '{key}' }\n"), policies.BuiltIn)
			must(t, err)
		}
		access := policy.Services[name]
		tryRules(t, rules, name, policies.Allow, access.Allow)
		tryRules(t, rules, name, policies.Ask, access.Ask)
		tryRules(t, rules, name, policies.Deny, access.Deny)
	}
	tryRules(t, rules, "", policies.Allow, policy.Network.Allow)
	tryRules(t, rules, "", policies.Ask, policy.Network.Ask)
	tryRules(t, rules, "", policies.Deny, policy.Network.Deny)
	unlisted, err := policies.ParseURL("http://unlisted.example:8/")
	must(t, err)
	if d := rules.Decide(policies.Request{Method: "PUT", URL: unlisted}); d.Verdict != policy.Network.Unlisted {
		t.Errorf("a request that it does not mention gets %s by %s", d.Verdict, d.Rule)
	}
	for _, failure := range rules.Test() {
		t.Error(failure)
	}
}

// tryRules decides a request made from each method of each pattern.
func tryRules(t *testing.T, rules *policies.Rules, service string, want policies.Verdict, lists ...policies.Patterns) {
	t.Helper()
	fill := strings.NewReplacer("://*.", "://sub.", "://*", "://any.example", ":*", ":8443", "**", "x7", "*", "x7")
	for _, list := range lists {
		for _, pattern := range list.Strings() {
			methods, place, _ := strings.Cut(pattern, " ")
			for method := range strings.SplitSeq(strings.Replace(methods, "*", "GET|POST", 1), "|") {
				target, err := rules.ServiceURL(service, method, fill.Replace(place))
				must(t, err)
				if d := rules.Decide(policies.Request{Method: method, URL: target, Service: service}); d.Verdict != want {
					t.Errorf("%s %s, made from %q, gets %s by %s; want %s", method, target, pattern, d.Verdict, d.Rule, want)
				}
			}
		}
	}
}

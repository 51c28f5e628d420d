package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"gatehouse/app/contract"
	"gatehouse/policies"
)

func TestATeamsRulesComeFirstAndAllowNothing(t *testing.T) {
	team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\nname = 'Shop'\n"+
		"network = {allow = ['GET https://docs.example'], unlisted = 'deny'}\n[services.github]\nwrites = 'ask'"))
	if err != nil {
		t.Fatal(err)
	}
	local := policies.NewRules(nil, nil)
	text := contract.Text(contract.Of(local.Under(team))[:2])
	if !strings.Contains(text, "Your team's policy: Shop") || !strings.Contains(text, "docs.example") ||
		!strings.Contains(text, "Asks you") || strings.Contains(text, "Allowed") {
		t.Error(text)
	}
	if text := contract.Text(contract.Of(local.Under(policies.ClosedTeam("its file is missing")))); !strings.Contains(text, "its file is missing") ||
		strings.Contains(text, "Allowed") {
		t.Error(text)
	}
	if text := contract.Text(contract.Of(local)); strings.Contains(text, "team") {
		t.Error(text)
	}
}

func TestWhatTheTeamOverridesIsNotCalledAllowed(t *testing.T) {
	team, err := policies.ParseTeam("team.toml", []byte(`version = 1
serial = 1
files.share_with = ['https://docs.example']
[network]
unlisted = 'deny'
allow = ['GET https://docs.example', 'GET https://part.example/open/**']
ask = ['* https://*.slow.example']
deny = ['* https://docs.example/hr/**', '* https://docs.example/shop/admin']
[services.github]
writes = 'deny'
private = true`))
	if err != nil {
		t.Fatal(err)
	}
	policy, err := policies.ParsePolicy("own.toml", []byte(`version = 1
files.share_with = ['https://docs.example', 'https://else.example', 'https://*.docs.example']
[network]
allow = ['GET https://docs.example/a', 'POST https://docs.example/a', 'GET https://docs.example/hr/pay',
  'GET https://a.slow.example', 'GET https://else.example', 'GET https://part.example', 'GET https://docs.example',
  'GET https://part.example/open/a', '* https://docs.example/b', 'GET https://docs.example/shop']
ask = ['GET https://docs.example/*/pay']
deny = ['* https://docs.example/hr/old']
[services.github]
private = false
allow = ['POST /repos/a/b/issues']`))
	if err != nil {
		t.Fatal(err)
	}
	local := policies.NewRules(policy, map[string]*policies.Service{"github": policies.BuiltIn("github")})
	text := strings.Join(strings.Fields(strings.ReplaceAll(contract.Text(contract.Of(local.Under(team))), "\n", " | ")), " ")
	const theirs = " (your team's policy overrides yours)"
	const limited = " (only in part: your team's policy limits it)"
	for _, line := range []string{
		"Allowed Reading docs.example" + limited, "Allowed Reading part.example/open/a", "Allowed Anything at docs.example/b" + limited,
		"Allowed Reading docs.example/shop", "Asks you Reading docs.example/*/pay" + limited, "Refused Anything at docs.example/hr/old",
		"Allowed From your folder to any site under docs.example" + limited,
		"Allowed Reading docs.example/a", "Refused Sending (POST) to docs.example/a" + theirs, "Refused Reading docs.example/hr/pay" + theirs,
		"Asks you Reading a.slow.example" + theirs, "Refused Reading else.example" + theirs, "Allowed Reading part.example" + limited,
		"Allowed Reading from the account", "Refused Changing or sending anything" + theirs, "Refused Sending (POST) to /repos/a/b/issues" + theirs,
		"Allowed From your folder to docs.example", "Refused From your folder to else.example" + theirs,
	} {
		if !strings.Contains(text, "| "+line+" |") {
			t.Errorf("%q is not in %s", line, text)
		}
	}
	if alone := contract.Text(contract.Of(local)); strings.Contains(text, "not private") || !strings.Contains(alone, "not private") || strings.Contains(alone, "team") {
		t.Errorf("under the team: %s\nalone: %s", text, alone)
	}
}

func TestAnAccountOrACountOfRulesSaysThatTheTeamLimitsIt(t *testing.T) {
	own := "version = 1\nservices.github = {writes = 'allow'}\nnetwork.allow = ["
	for n := range 22 {
		own += fmt.Sprintf("'GET https://docs.example/%d', ", n)
	}
	policy, err := policies.ParsePolicy("own.toml", []byte(own+"]"))
	if err != nil {
		t.Fatal(err)
	}
	local := policies.NewRules(policy, map[string]*policies.Service{"github": policies.BuiltIn("github")})
	for keys, want := range map[string]string{
		"":                                  "",
		"deny = ['DELETE /repos/**']":       "Changing or sending anything",
		"ask = ['GET /repos/shop/payroll']": "Reading from the account",
		"[network]\ndeny = ['GET https://docs.example/21']": "2 more rules",
	} {
		team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\n[services.github]\nwrites = 'allow'\n"+keys))
		if err != nil {
			t.Fatal(err)
		}
		var limited []string
		for _, section := range contract.Of(local.Under(team)) {
			for _, term := range section.Terms {
				if action, found := strings.CutSuffix(term.Text, " (only in part: your team's policy limits it)"); found {
					limited = append(limited, action)
				}
			}
		}
		if got := strings.Join(limited, ", "); got != want {
			t.Errorf("%q limits %q, want %q", keys, got, want)
		}
	}
}

package contract_test

import (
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
deny = ['* https://docs.example/hr/**']
[services.github]
writes = 'deny'
private = true`))
	if err != nil {
		t.Fatal(err)
	}
	policy, err := policies.ParsePolicy("own.toml", []byte(`version = 1
files.share_with = ['https://docs.example', 'https://else.example']
[network]
allow = ['GET https://docs.example/a', 'POST https://docs.example/a', 'GET https://docs.example/hr/pay',
  'GET https://a.slow.example', 'GET https://else.example', 'GET https://part.example']
[services.github]
private = false
allow = ['POST /repos/a/b/issues']`))
	if err != nil {
		t.Fatal(err)
	}
	local := policies.NewRules(policy, map[string]*policies.Service{"github": policies.BuiltIn("github")})
	text := strings.Join(strings.Fields(strings.ReplaceAll(contract.Text(contract.Of(local.Under(team))), "\n", " | ")), " ")
	const theirs = " (your team's policy overrides yours)"
	for _, line := range []string{
		"Allowed Reading docs.example/a", "Refused Sending (POST) to docs.example/a" + theirs, "Refused Reading docs.example/hr/pay" + theirs,
		"Asks you Reading a.slow.example" + theirs, "Refused Reading else.example" + theirs, "Allowed Reading part.example",
		"Allowed Reading from the account", "Refused Changing or sending anything" + theirs, "Refused Sending (POST) to /repos/a/b/issues" + theirs,
		"Allowed From your folder to docs.example", "Refused From your folder to else.example" + theirs,
	} {
		if !strings.Contains(text, "| "+line+" |") {
			t.Errorf("%q is not in %s", line, text)
		}
	}
	if alone := contract.Text(contract.Of(local)); strings.Contains(text, "not private") || !strings.Contains(alone, "not private") || strings.Contains(alone, theirs) {
		t.Errorf("under the team: %s\nalone: %s", text, alone)
	}
}

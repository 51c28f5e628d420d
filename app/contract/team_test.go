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
	if text := contract.Text(contract.Of(local.Under(policies.ClosedTeam("its file is missing")))); !strings.Contains(text, "its file is missing") {
		t.Error(text)
	}
	if text := contract.Text(contract.Of(local)); strings.Contains(text, "team") {
		t.Error(text)
	}
}

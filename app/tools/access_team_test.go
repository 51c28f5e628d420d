package tools

import (
	"slices"
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestListAccessShowsTheTeamsRules(t *testing.T) {
	env := accessEnv(t)
	if out, _ := accessOf(t, env, accessArgs{}); out.Team != nil {
		t.Errorf("with no team: %+v", out.Team)
	}
	team, err := policies.ParseTeam("team.toml", []byte(`version = 1
serial = 1
name = "Shop"
limits = { tabs = 1, requests = 99999999 }
network = { allow = ["GET https://docs.example"], deny = ["* https://shop.example/admin/**"], unlisted = "deny", internal = [] }
services.github.writes = "ask"
[services.store]
writes = "deny"
share_with = []
price = { "GET /v1/orders" = 0.5 }
definition = { origins = ["https://shop.example"], reads = ["GET /v1/orders"] }`))
	if err != nil {
		t.Fatal(err)
	}
	rules := env.Guard.Rules().Under(team)
	env.Guard.Rules = func() *policies.Rules { return rules }
	all := string(listAccess(t.Context(), env, accessArgs{}).Value)
	for _, want := range []string{
		`"team":{"name":"Shop"`, `"allow":["GET https://docs.example"]`, `/admin/**"],"unlisted":"deny","internal":[]`, `"writes":"deny"`,
		`"share_with":[]`, `/v1/orders":0.5`, `"fixed":["limits.tabs"]`,
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%s is not in %s", want, all)
		}
	}
	one, _ := accessOf(t, env, accessArgs{Service: "shop"})
	if s := one.Team.Services; len(s) != 1 || s[0].Name != "store" || len(s[0].Operations.Reads) != 1 || !slices.Equal(one.Team.Network.Deny, team.Policy.Network.Deny.Strings()) {
		t.Errorf("for one service: %+v", one.Team)
	}
}

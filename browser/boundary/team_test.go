package boundary

import (
	"strings"
	"testing"

	"gatehouse/policies"
)

func TestWhatATeamKeepsFromAPageAdvisesNoLocalEdit(t *testing.T) {
	url, err := policies.ParseURL("https://cdn.example/a.js")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"network.unlisted = 'deny'", "network.unlisted = 'ask'", "browser.page_load = 'rules'"} {
		team, err := policies.ParseTeam("team.toml", []byte("version = 1\nserial = 1\n"+text))
		if err != nil {
			t.Fatal(err)
		}
		own := policies.EmptyPolicy()
		own.Browser.PageLoad = true
		decision := policies.NewRules(own, nil).Under(team).Decide(policies.Request{Method: "GET", URL: url, Page: &policies.Page{Kind: policies.Load}})
		if way := wayPast(decision); !strings.Contains(way, "only its administrator") {
			t.Errorf("under %s, the agent is told %q", text, way)
		}
	}
}

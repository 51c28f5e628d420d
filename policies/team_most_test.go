package policies

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestEachRequestGetsWhatTheTeamIsSaidToGiveItsRule(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	few := func() string {
		all := randomPatterns(r)
		return tomlList(all[:len(all)/3])
	}
	seen, seenLeast := map[Verdict]int{}, map[Verdict]int{}
	for range 200 {
		text := fmt.Sprintf("version=1\nserial=1\n[network]\nunlisted='%s'\nallow=%s\nask=%s\ndeny=%s", oneOf(r, "ask deny"), few(), few(), few())
		team, err := ParseTeam("team.toml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range randomPatterns(r) {
			local := testRules(t, "[network]\nallow="+tomlList([]string{rule}))
			both := local.Under(team)
			most := both.TeamOnRule("", local.Policy.Network.Allow.Strings()[0])
			least := both.TeamLeastOnRule("", local.Policy.Network.Allow.Strings()[0])
			for range 20 {
				if req := randomRequest(t, r, "a b c"); local.Decide(req).Verdict == Allow {
					if seen[most]++; both.Decide(req).Verdict > most {
						t.Fatalf("%q is said to get at most %s, but %v gets more under %s", rule, most, req, text)
					}
					if seenLeast[least]++; both.Decide(req).Verdict < least {
						t.Fatalf("%q is said to get at least %s, but %v gets less under %s", rule, least, req, text)
					}
				}
			}
		}
	}
	if len(seen) != 3 || len(seenLeast) != 3 {
		t.Errorf("not every verdict came up: %v, %v", seen, seenLeast)
	}
}

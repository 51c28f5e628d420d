package ask_test

import (
	"slices"
	"testing"

	"gatehouse/app/ask"
	"gatehouse/sandbox/guard"
)

func TestOnlyATeamsQuestionHasItsBanner(t *testing.T) {
	for _, team := range []bool{true, false} {
		facts := ask.Describe(guard.Question{Kind: guard.KindTool, Summary: "Run a script", Team: team}).Facts
		if slices.ContainsFunc(facts, func(f ask.Fact) bool { return f.Role == ask.Notice && f.Label == "Team" }) != team {
			t.Errorf("team: %v; facts: %v", team, facts)
		}
	}
}

package ask

import (
	"strings"
	"testing"

	"gatehouse/sandbox/guard"
)

func TestSignsAreOneWarningAKind(t *testing.T) {
	facts := Describe(guard.Question{Signs: []guard.Sign{
		{Kind: guard.SignNew, To: "https://a.example"}, {Kind: guard.SignBurst, Refusals: 5}, {Kind: guard.SignNew, To: "https://b.example"},
	}}).Facts
	if len(facts) != 2 || facts[0].Role != Warning || !strings.Contains(facts[0].Value, "b.example") || !strings.Contains(facts[1].Value, "refused 5") {
		t.Errorf("got %+v", facts)
	}
}

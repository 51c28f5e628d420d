package ask

import (
	"slices"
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

func TestSignsDoNotDisplaceARequestsOwnWarning(t *testing.T) {
	facts := Describe(guard.Question{
		Kind: guard.KindRequest, Signs: []guard.Sign{{Kind: guard.SignNew}, {Kind: guard.SignBurst}},
		Requests: []guard.ShownRequest{{
			Method: "POST", URL: "https://mail.example/gmail/v1/users/me/messages/send", Account: "Gmail", Write: true, Body: `{"raw":"?"}`, BodySize: 11,
		}},
	}).Facts
	warnings := slices.DeleteFunc(facts, func(f Fact) bool { return f.Role != Warning })
	if len(warnings) != 3 || !strings.Contains(warnings[0].Value, "recipients are not known") {
		t.Errorf("got %+v", warnings)
	}
}

package guard_test

import (
	"testing"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// oneMark is the marks of an agent that has read a signed-in site.
type oneMark struct{ guard.Marks }

func (oneMark) List() []policies.Source {
	return []policies.Source{{Kind: policies.FromSignIn, Sites: []string{"https://bank.example"}}}
}

func TestWhatAPageLoadsDuringAnActionRaisesNoFlowQuestion(t *testing.T) {
	for _, c := range []struct {
		line, sender string
		want         fault.Code
	}{
		{"POST https://ads.example/hit", "https://ads.example", ""},
		{"POST https://www.google.com/recaptcha/api2/reload", "https://www.google.com", ""},
		{"POST https://write.example/note", "https://bank.example", fault.Rejected},
	} {
		r := newRig(t, "[browser]\npage_load = \"allow\"\n", guard.Deny)
		r.Marks = oneMark{r.Marks}
		action := request(c.line, "{}")
		action.Request.Page = &guard.Page{Own: true, Facts: policies.Page{Kind: policies.Load, Origin: c.sender, During: true}}
		if got := r.try(action); got != c.want || (len(r.questions) == 1 && r.questions[0].Kind == guard.KindFlow) != (c.want != "") {
			t.Errorf("%s gave %q after the questions %+v", c.line, got, r.questions)
		}
	}
}

package timeline

import (
	"encoding/json"
	"strings"

	"gatehouse/app/journal"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// SignWords says what a sign of a hijack is, in the person's language.
func SignWords(sign guard.Sign) string {
	switch sign.Kind {
	case guard.SignRefused:
		if sign.To == sign.From {
			return say.Text("The agent was refused a request to %s right after reading from there.", sign.To)
		}
		return say.Text("The agent was refused %s right after reading outside content (%s).", sign.To, sign.From)
	case guard.SignNew:
		if sign.To == sign.From {
			return say.Text("The agent went to send data to %s for the first time, right after reading from there.", sign.To)
		}
		return say.Text("The agent turned to a new destination, %s, right after reading outside content (%s).", sign.To, sign.From)
	case guard.SignBurst:
		return say.Text("The policy refused %d of the agent's actions in a burst.", sign.Refusals)
	}
	return sign.Message
}

func signStep(row journal.Row) Step {
	var sign guard.Sign
	_ = json.Unmarshal(row.Fields, &sign) // as in decode
	return Step{Title: say.Text("Sign of a hijack"), Subject: SignWords(sign), CameBack: say.Text("Warning"), Failed: true, Sign: true}
}

// warnings are the signs that a question was shown with.
func (f *fields) warnings() string {
	lines := make([]string, len(f.Signs))
	for i, sign := range f.Signs {
		lines[i] = SignWords(sign)
	}
	return strings.Join(lines, "\n")
}

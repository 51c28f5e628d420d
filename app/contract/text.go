package contract

import (
	"encoding/json"
	"fmt"
	"strings"

	"gatehouse/internal/plain"
)

// Text lays a contract out for a terminal.
func Text(sections []Section) string {
	var out strings.Builder
	for _, section := range sections {
		fmt.Fprintf(&out, "\n%s\n", plain.Line(section.Title))
		for _, term := range section.Terms {
			word := ""
			if term.Verdict != nil {
				word = Word(*term.Verdict)
			}
			fmt.Fprintf(&out, "  %-9s %s\n", word, plain.Line(term.Text))
		}
	}
	return out.String()
}

// MarshalJSON spells the verdict as a policy does, and leaves it out of a fact.
func (t Term) MarshalJSON() ([]byte, error) {
	fields := map[string]string{"text": t.Text}
	if t.Verdict != nil {
		fields["verdict"] = t.Verdict.String()
	}
	return json.Marshal(fields)
}

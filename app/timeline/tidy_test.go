package timeline_test

import (
	"slices"
	"strings"
	"testing"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
)

func TestTheOutcomesThatAreShown(t *testing.T) {
	const call, denied = `call {"call":1}`, `result {"call":1,"code":"denied"}`
	const unlisted = `request {"refused":"denied","rule":"network.unlisted"}`
	for _, c := range []struct {
		rows  []string
		ended bool
		want  string
	}{
		{[]string{call}, false, "…"},
		{[]string{call}, true, "No outcome recorded"},
		{[]string{call, denied}, true, "The policy forbids it"},
		{[]string{call, unlisted, denied}, true, "|No rule allows it"},
		{[]string{call, denied, unlisted}, true, "The policy forbids it|No rule allows it"},
		{[]string{call, `question {"question":"q"}`, `answer {"question":"q","answer":"deny"}`,
			`request {"refused":"rejected"}`, `result {"call":1,"code":"rejected"}`}, true, "|You said no|"},
	} {
		var builder timeline.Builder
		var steps []timeline.Step
		for i, row := range c.rows {
			rowType, fields, _ := strings.Cut(row, " ")
			step, _ := builder.Add(journal.Row{ID: int64(i + 1), Type: rowType, Fields: []byte(fields)})
			if at := slices.IndexFunc(steps, func(s timeline.Step) bool { return s.Row == step.Row }); at >= 0 {
				steps[at] = step
			} else {
				steps = append(steps, step)
			}
		}
		timeline.Tidy(steps, c.ended)
		shown := make([]string, len(steps))
		for i, step := range steps {
			if step.Awaits.Type != "" {
				shown[i] = "…"
			} else if !step.Repeats {
				shown[i] = step.CameBack
			}
		}
		if got := strings.Join(shown, "|"); got != c.want {
			t.Errorf("%v shows %q, want %q", c.rows, got, c.want)
		}
	}
}

package ask

import (
	"testing"

	"gatehouse/sandbox/guard"
)

func TestACostQuestionShowsEachMeterAndWhatAYesAdds(t *testing.T) {
	view := Describe(guard.Question{Kind: guard.KindCost, Task: "t1", Rule: "cost.task", Cost: &guard.CostQuestion{
		Meters: guard.Meters{Task: guard.Meter{Spent: 9e5, Cap: 1e6}, Workspace: guard.Meter{Spent: 2e6, Cap: 10e6}, Global: guard.Meter{Spent: 3e6, Cap: 25e6}},
		Next:   "a call\nWorst case: $0.00", Worst: 3e5, Extra: 1e6, Raises: []guard.CapKind{guard.TaskCap},
	}})
	const want = `Next step: A call\nWorst case: $0.00
Worst case: $0.30
Task: $0.90 of $1.00 spent; a yes makes the cap $2.00
Workspace: $2.00 of $10.00 spent in 24 hours
Global: $3.00 of $25.00 spent today (UTC)
Rule: cost.task
`
	if view.text() != want || view.Yes != "Add $1.00" || !view.CanStop {
		t.Errorf("got %q, can stop %t, and\n%s", view.Yes, view.CanStop, view.text())
	}
}

func TestALimitIsWordedInItsUnit(t *testing.T) {
	for want, limit := range map[string]guard.LimitQuestion{
		"10 minutes": {Unit: guard.UnitTime, Extra: 600e9},
		"1m30s":      {Unit: guard.UnitTime, Extra: 90e9},
		"2 kB sent":  {Unit: guard.UnitBytesOut, Extra: 2048},
		"1 request":  {Unit: guard.UnitRequests, Extra: 1},
	} {
		wantIn(t, Describe(guard.Question{Kind: guard.KindLimit, Limit: &limit}).Title, "another "+want+"?")
	}
}

func TestOnlyWhatAYesAddsIsNeverRounded(t *testing.T) {
	view := Describe(guard.Question{Kind: guard.KindCost, Cost: &guard.CostQuestion{
		Meters: guard.Meters{Task: guard.Meter{Spent: 912345, Cap: 1e6}}, Worst: 2500, Extra: 1234567,
	}})
	wantIn(t, view.text(), "$0.91 of $1.00")
	wantIn(t, view.text(), "$0.0025")
	wantIn(t, view.Title, "$1.234567")
	wantIn(t, view.Yes, "$1.234567")
}

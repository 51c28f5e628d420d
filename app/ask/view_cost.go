package ask

import (
	"fmt"
	"slices"

	"gatehouse/sandbox/guard"
)

// describeCost stands in for the question's reason, which would repeat its figures.
func (v *View) describeCost(cost *guard.CostQuestion) {
	v.Yes = "Add " + cost.Extra.String()
	v.fact("Next step", capitalize(cost.Next))
	v.fact("Worst case", cost.Worst.String())
	meter := func(label string, kind guard.CapKind, m guard.Meter, period string) {
		text := fmt.Sprintf("%s spent%s", m, period)
		if slices.Contains(cost.Raises, kind) {
			text += fmt.Sprintf("; a yes makes the cap %s", m.Cap+cost.Extra)
		}
		v.fact(label, text)
	}
	meter("Task", guard.TaskCap, cost.Task, "")
	meter("Workspace", guard.WorkspaceCap, cost.Workspace, " in 24 hours")
	meter("Global", guard.GlobalCap, cost.Global, " today (UTC)")
	if slices.Contains(cost.Raises, guard.WorkspaceCap) {
		v.fact("Lasts", "The workspace keeps the extra amount for 24 hours")
	}
}

package ask

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// Meter is how much of a cap or a limit is used.
type Meter struct {
	Label, Text string
	// Used, and Next for what the next step may add, are fractions of the whole.
	Used, Next float64
	// Raised says what a yes makes of it, if it is in the way.
	Raised string
}

func costTitle(cost *guard.CostQuestion) string {
	switch {
	case len(cost.Raises) > 1:
		return say.Text("Add %s to the task's cap and the workspace's 24-hour cap?", cost.Extra)
	case slices.Contains(cost.Raises, guard.WorkspaceCap):
		return say.Text("Add %s to the workspace's 24-hour cap?", cost.Extra)
	}
	return say.Text("Add %s to the task's cap?", cost.Extra)
}

// describeCost stands in for the question's reason, which would repeat its figures.
func (v *View) describeCost(cost *guard.CostQuestion) {
	v.Yes = say.Text("Add %s", cost.Extra)
	if model, ok := strings.CutPrefix(cost.Next, "a call to "); ok {
		v.fact(say.Text("Next step"), say.Text("A call to %s", model))
	} else {
		v.fact(say.Text("Next step"), capitalize(cost.Next))
	}
	v.fact(say.Text("Worst case"), cost.Worst.About())
	meter := func(label string, kind guard.CapKind, m guard.Meter, text string) {
		meter := Meter{Label: label, Text: text, Used: share(int64(m.Spent), int64(m.Cap)), Next: share(int64(cost.Worst), int64(m.Cap))}
		if slices.Contains(cost.Raises, kind) {
			raised := say.Text("a yes makes the cap %s", (m.Cap + cost.Extra).About())
			meter.Raised, text = capitalize(raised), text+"; "+raised
		}
		v.Meters = append(v.Meters, meter)
		v.factAs(Metered, label, text)
	}
	meter(say.Text("Task"), guard.TaskCap, cost.Task, say.Text("%s of %s spent", cost.Task.Spent.About(), cost.Task.Cap.About()))
	meter(say.Text("Workspace"), guard.WorkspaceCap, cost.Workspace, say.Text("%s of %s spent in 24 hours", cost.Workspace.Spent.About(), cost.Workspace.Cap.About()))
	meter(say.Text("Global"), guard.GlobalCap, cost.Global, say.Text("%s of %s spent today (UTC)", cost.Global.Spent.About(), cost.Global.Cap.About()))
	if slices.Contains(cost.Raises, guard.WorkspaceCap) {
		v.factAs(Notice, say.Text("Lasts"), say.Text("The workspace keeps the extra amount for 24 hours"))
	}
}

func (v *View) describeLimit(q guard.Question) {
	limit := q.Limit
	v.Meters = []Meter{{
		Label:  say.Text("So far"),
		Text:   say.Text("%s, of %s", limitWords(limit.Unit, limit.Used), limitAmount(limit.Unit, limit.Allowed)),
		Used:   share(limit.Used, limit.Allowed),
		Next:   share(limit.Next, limit.Allowed),
		Raised: capitalize(say.Text("a yes makes the limit %s", limitAmount(limit.Unit, limit.Allowed+limit.Extra))),
	}}
	v.factAs(Metered, say.Text("Why"), capitalize(q.Reason))
}

func share(part, whole int64) float64 {
	if part >= whole {
		return 1
	}
	return float64(max(0, part)) / float64(whole)
}

func limitAmount(unit guard.Unit, amount int64) string {
	switch unit {
	case guard.UnitTime:
		return timeWords(time.Duration(amount))
	case guard.UnitRequests, guard.UnitRefusals:
		return strconv.FormatInt(amount, 10)
	}
	return say.Size(amount)
}

func timeWords(d time.Duration) string {
	if d = d.Round(time.Second / 10); d >= time.Minute && d%time.Minute < time.Second {
		return say.Count(int(d/time.Minute), "%d minute", "%d minutes")
	}
	return d.String()
}

func limitWords(unit guard.Unit, amount int64) string {
	text := limitAmount(unit, amount)
	switch unit {
	case guard.UnitTime:
		return text
	case guard.UnitBytesIn:
		return say.Text("%s received", text)
	case guard.UnitBytesOut:
		return say.Text("%s sent", text)
	case guard.UnitDisk:
		return say.Text("%s on disk", text)
	case guard.UnitRefusals:
		return say.Count(int(amount), "%d refused action", "%d refused actions")
	}
	return say.Count(int(amount), "%d request", "%d requests")
}

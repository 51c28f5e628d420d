package agents

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"gatehouse/app/doctor"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// ShowChecks opens a sheet with the doctor's checks, the worst first.
func ShowChecks(env *screen.Env) {
	ctx, cancel := context.WithCancel(env.Context)
	title := say.Text("Check the set-up")
	var dismiss func()
	leave := func() {
		cancel()
		dismiss()
	}
	dismiss = env.Sheet(screen.Narrow, title, look.Text(say.Text("Checking…")), look.Button(say.Text("Cancel"), leave))
	go func() {
		checks := env.Core.Checks(ctx)
		env.Do(func() {
			if ctx.Err() != nil {
				return
			}
			leave()
			dismiss = env.Sheet(screen.Broad, title, checkList(checks),
				look.Button(say.Text("Check again"), func() {
					leave()
					ShowChecks(env)
				}),
				look.Primary(say.Text("Close"), leave))
		})
	}()
}

func checkList(checks []doctor.Check) fyne.CanvasObject {
	rank := map[doctor.Status]int{doctor.Warning: 1, doctor.OK: 2}
	slices.SortStableFunc(checks, func(a, b doctor.Check) int { return cmp.Compare(rank[a.Status], rank[b.Status]) })
	var rows []fyne.CanvasObject
	for _, check := range checks {
		badge := look.Badge(look.Bad, say.Text("Failed"))
		switch check.Status {
		case doctor.OK:
			badge = look.Badge(look.Good, say.Text("OK"))
		case doctor.Warning:
			badge = look.Badge(look.Caution, say.Text("Warning"))
		}
		lines := []fyne.CanvasObject{look.Row(look.Strong(check.Title).Line(), badge), look.Note(check.Detail)}
		if check.Fix != "" {
			lines = append(lines, look.Text(check.Fix))
		}
		rows = append(rows, look.Column(look.Tight, lines...))
	}
	return look.List(rows...)
}

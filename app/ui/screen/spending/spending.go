// Package spending is the screen that shows what agents have spent.
package spending

import (
	"context"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/budget"
	"gatehouse/app/core"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// New builds the screen.
func New(env *screen.Env) fyne.CanvasObject {
	var days atomic.Int64
	spans := []int{7, 30}
	days.Store(int64(spans[0]))
	body, again := screen.Live(env, func(context.Context) (core.Spending, error) { return env.Core.Spending(int(days.Load())) },
		func(s core.Spending) fyne.CanvasObject { return build(env, s) })
	if env.Core.Settings().Ledger != "" {
		body = look.Column(look.Wide, fleet(env), body)
	}
	span := widget.NewSelect(nil, nil)
	for _, n := range spans {
		span.Options = append(span.Options, say.Count(n, "Last %d day", "Last %d days"))
	}
	span.PlaceHolder = span.Options[1] // which sets its width
	span.SetSelectedIndex(0)
	span.OnChanged = func(string) {
		days.Store(int64(spans[span.SelectedIndex()]))
		again()
	}
	return look.Page(say.Text("Spending"), say.Text("The built-in agent's model calls, and services' priced operations."), look.Scroll(body), span)
}

func build(env *screen.Env, s core.Spending) fyne.CanvasObject {
	today := s.Meters[guard.GlobalCap][0]
	figure := look.Column(look.Tight, look.Note(say.Text("Today (UTC), all workspaces")).Line(), look.Title(reading(today)).Line())
	if team := env.Core.Team(); team != nil && team.GlobalCap != nil {
		figure.Add(look.Note(say.Text("Your team's policy allows at most %s.", team.GlobalCap)))
	}
	parts := look.Column(look.Wide,
		look.Card(
			look.Row(figure, look.Button(say.Text("Change the cap…"), func() { env.Open(screen.Settings, "") })),
			look.Meter(fraction(today))),
		history(s.History))
	section := func(heading string, rows []fyne.CanvasObject) {
		if len(rows) > 0 {
			parts.Add(look.Section(heading, look.List(rows...)))
		}
	}
	var running, workspaces, costliest []fyne.CanvasObject
	for _, row := range s.Meters[guard.TaskCap] {
		running = append(running, meter(row.Task+" · "+row.Workspace, row))
	}
	for _, row := range s.Meters[guard.WorkspaceCap] {
		workspaces = append(workspaces, meter(row.Workspace, row))
	}
	for _, task := range s.Costliest {
		costliest = append(costliest, look.Row(look.Text(task.Task+" · "+task.Workspace).Line(), look.Strong(task.Cost.About()).Word(),
			look.Button(say.Text("See the task"), func() { env.Open(screen.Activity, task.Task) })))
	}
	section(say.Text("Running tasks"), running)
	section(say.Text("Workspaces, in the last 24 hours"), workspaces)
	section(say.Text("Costliest tasks, in the last 24 hours"), costliest)
	parts.Add(look.Note(say.Text("Gatehouse cannot see an outside MCP client's own model bill.")))
	return parts
}

func meter(name string, row budget.Row) fyne.CanvasObject {
	column := look.Column(6, look.Row(look.Text(name).Line(), look.Strong(reading(row)).Word()), look.Meter(fraction(row)))
	if row.Extra > 0 {
		column.Add(look.Note(say.Text("The cap includes %s that you added.", row.Extra.About())))
	}
	if row.Cost != nil && *row.Cost != row.Spent {
		column.Add(look.Note(say.Text("%s is this task's own, and the rest its connection's.", row.Cost.About())))
	}
	return column
}

func reading(row budget.Row) string {
	if row.Cap == nil {
		return say.Text("%s, cap unknown", row.Spent.About())
	}
	return say.Text("%s of %s", row.Spent.About(), row.Cap.About())
}

func fraction(row budget.Row) float64 {
	if row.Cap == nil {
		return 0
	}
	return float64(row.Spent) / float64(max(1, *row.Cap))
}

func history(h budget.History) fyne.CanvasObject {
	head := look.Row(look.Heading(say.Text("By day and workspace")).Line(), look.Strong(say.Text("%s in all", h.All.Total.About())).Word())
	if h.All.Total == 0 {
		return look.Card(head, look.Pad(0, look.Wide, look.Text(say.Text("Nothing was spent in these days.")).In(look.ColorMuted).Centred()))
	}
	legend := container.NewGridWithColumns(3)
	for i, series := range h.Series {
		name := series.Workspace
		if name == "" {
			name = say.Text("All the others")
		}
		swatch := container.NewCenter(container.NewGridWrap(fyne.NewSquareSize(11), look.NewFace(colours[i], "", 3)))
		legend.Add(container.NewBorder(nil, nil, look.Beside(swatch, look.Strong(series.Total.About()).Word()), nil, look.Pad(look.Tight, 0, look.Text(name).Line())))
	}
	return look.Card(head, chart(h), legend)
}

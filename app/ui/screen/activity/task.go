package activity

import (
	"context"
	"errors"
	"image/color"
	"slices"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/history"
	"gatehouse/app/journal"
	"gatehouse/app/task"
	"gatehouse/app/timeline"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/question"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// taskPage is one task and its timeline.
type taskPage struct {
	env     *screen.Env
	id      string
	task    journal.Summary
	match   journal.Match
	reading part

	name, about                      *look.Label
	state                            look.Pill
	files, watch, stop, earlier, pin *widget.Button
	report                           *widget.Button
	page                             *fyne.Container
	rows                             *rows[timeline.Step]
}

// reading is all that the page shows.
type reading struct {
	history.StepList
	hasBrowser bool
}

func newTaskPage(env *screen.Env, id string, match journal.Match, back func()) fyne.CanvasObject {
	p := &taskPage{env: env, id: id, match: match, name: look.Title(id).Line(), about: look.Note("").Line(), state: look.NewPill()}
	p.rows = newRows(func(step timeline.Step) int64 { return step.Row }, newStepRow, func(step timeline.Step) { showStep(env, p.task, step) })
	p.rows.grows = true
	p.files = look.Button("", func() { ReviewFiles(env, id) })
	p.pin, p.report = p.newPin(), reportButton(env, id)
	p.watch = look.Button(say.Text("Watch"), p.showBrowser)
	p.stop = look.Danger(say.Text("Stop"), func() {
		env.Act(say.Text("The task was not stopped"), func() error { return env.Core.StopTask(id) }, nil)
	})
	p.earlier = &widget.Button{Text: say.Text("Show earlier steps"), Icon: theme.MoveUpIcon(), Importance: widget.LowImportance}
	for _, button := range []*widget.Button{p.files, p.watch, p.stop, p.earlier, p.report} {
		button.Hide()
	}
	up := &widget.Button{Text: say.Text("All tasks"), Icon: theme.NavigateBackIcon(), Importance: widget.LowImportance, OnTapped: back}
	head := look.Column(look.Gap,
		look.Row(look.Beside(up), container.NewHBox(p.files, p.pin, p.report, p.watch, p.stop)),
		look.Row(look.Column(look.Tight, p.name, p.about), p.state.Container),
		look.Row(searchField(say.Text("Search this task"), &p.match.Text, p.find),
			filter(say.Text("Refusals"), &p.match.Refusals, p.find), filter(say.Text("Writes"), &p.match.Writes, p.find)),
		p.earlier)
	p.page = look.Pad(0, 0, under(container.New(layout.NewCustomPaddedLayout(look.Gap, 0, 0, 0), head), p.rows.Container))
	p.find()
	return p.page
}

func (p *taskPage) find() {
	steps := p.env.Core.FindSteps(p.id, p.match)
	var pages atomic.Int32
	p.rows.say(loading())
	var again func()
	again = screen.Follow(p.reading.begin(p.env), func(ctx context.Context) (reading, error) {
		list, err := steps.Read(ctx, int(pages.Load()))
		return reading{list, slices.ContainsFunc(p.env.Core.Running(), func(t task.Running) bool { return t.ID == p.id && t.HasBrowser })}, err
	}, func(now reading, err error) {
		p.earlier.OnTapped = func() {
			pages.Store(int32(now.Pages + 1))
			again()
		}
		switch {
		case errors.Is(err, journal.ErrNoTask):
			p.rows.say(nothingFound())
		case err != nil:
			p.rows.say(unreadable(err))
		default:
			p.show(now)
		}
	})
}

func (p *taskPage) show(now reading) {
	p.task = now.Task
	p.name.Set(client(now.Task))
	p.about.Set(about(now.Task))
	p.state.Set(state(now.Task))
	p.files.Text = say.Count(now.Files, "%d file to review", "%d files to review")
	p.files.Hidden, p.watch.Hidden, p.stop.Hidden, p.earlier.Hidden = now.Files == 0, !now.hasBrowser, !now.Task.Ended.IsZero(), !now.Earlier
	p.report.Hidden = now.Task.Pruned
	p.showPin()
	p.page.Refresh()
	if now.Task.Pruned {
		p.rows.say(pruned())
		return
	}
	if len(now.Steps) == 0 {
		p.rows.say(nothingFound())
		return
	}
	p.rows.show(now.Steps)
}

// newStepRow sets out a step in three columns: whose it is, what it was, and what came back.
func newStepRow() (fyne.CanvasObject, func(int, timeline.Step)) {
	clock, badge, cameBack := look.Note("").Word(), look.NewPill(), look.Note("").Line()
	title, subject := look.Text("").Line(), look.Mono("").In(look.ColorMuted).Line()
	row := container.New(columns{}, clock, look.Beside(badge.Container), look.Column(look.Tight, title, subject), cameBack)
	return row, func(_ int, step timeline.Step) {
		clock.Set(step.Time.Local().Format(time.TimeOnly))
		badge.Set(kind(step))
		if title.In(theme.ColorNameForeground).Set(step.Title); step.Kind == timeline.Event {
			title.In(look.ColorMuted)
		}
		subject.Set(step.Subject)
		subject.Hidden = step.Subject == ""
		switch cameBack.In(look.ColorMuted); {
		case step.Awaits.Type != "":
			cameBack.Set("…")
		case step.Repeats:
			cameBack.Set("")
		case step.Failed:
			cameBack.In(theme.ColorNameError).Set(step.CameBack)
		default:
			cameBack.Set(step.CameBack)
		}
	}
}

func kind(step timeline.Step) (look.Tone, string) {
	switch step.Kind {
	case timeline.Asked:
		return look.Info, say.Text("Agent's call")
	case timeline.Refused:
		return look.Bad, say.Text("Refused")
	case timeline.Question:
		return look.Caution, say.Text("Question")
	case timeline.Executed:
		return look.Good, say.Text("Executed")
	}
	return look.Neutral, ""
}

// columns lines up the steps' parts: a time, a kind, a text that takes what is left, and an outcome.
type columns struct{}

func (columns) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (columns) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const clock, badge, outcome = 52, 104, 176
	var x float32
	for i, width := range []float32{clock, badge, size.Width - clock - badge - outcome - 3*look.Gap, outcome} {
		height := objects[i].MinSize().Height
		objects[i].Resize(fyne.NewSize(width, height))
		objects[i].Move(fyne.NewPos(x, (size.Height-height)/2))
		x += width + look.Gap
	}
}

func (p *taskPage) showBrowser() {
	view, err := p.env.Core.WatchTask(p.id)
	if err != nil {
		p.env.Tell(say.Text("The task ended"), err.Error())
		return
	}
	ctx, cancel := context.WithCancel(p.env.Context)
	room := canvas.NewRectangle(color.Transparent)
	room.SetMinSize(fyne.NewSize(0, 360))
	body := look.Column(look.Gap, container.NewStack(room, question.Watch(ctx, view)),
		look.Note(say.Text("You are only watching: nothing you do here reaches the page. The picture changes between the agent's steps, and hides secrets.")))
	var dismiss func()
	dismiss = p.env.Sheet(screen.Broad, say.Text("The agent's browser"), body, look.Primary(say.Text("Close"), func() {
		cancel()
		dismiss()
	}))
}

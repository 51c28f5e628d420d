package skills

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
	"gatehouse/app/core"
	"gatehouse/app/skills"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

// runner is the sheet from which a skill is run. To close it stops the run.
type runner struct {
	env    *screen.Env
	policy string
	skill  skills.Skill

	input     *widget.Entry
	outcome   *fyne.Container
	run, stop *widget.Button
	cancel    context.CancelFunc
	dismiss   func()
	sheet     fyne.CanvasObject
}

func offerRun(env *screen.Env, policy string, skill skills.Skill) {
	r := &runner{env: env, policy: policy, skill: skill, outcome: look.Column(look.Gap), cancel: func() {}}
	// It is one line, so that Enter runs and Tab moves on.
	r.input = &widget.Entry{PlaceHolder: say.Text("Input as JSON, if the skill takes any"), TextStyle: fyne.TextStyle{Monospace: true}}
	r.input.OnSubmitted = func(string) { r.start() }
	r.run, r.stop = look.Primary(say.Text("Run"), r.start), look.Danger(say.Text("Stop"), func() { r.cancel() })
	r.stop.Hidden = true
	body := look.Column(look.Gap, r.input, r.outcome)
	if skill.Description != "" {
		body.Objects = append([]fyne.CanvasObject{look.Note(skill.Description)}, body.Objects...)
	}
	r.dismiss = env.Sheet(screen.Broad, say.Text("Run “%s”", skill.Name), body, look.Button(say.Text("Close"), r.close), container.NewStack(r.run, r.stop))
	r.sheet = env.Window.Canvas().Overlays().Top()
	env.Window.Canvas().Focus(r.input)
}

func (r *runner) close() {
	r.cancel()
	r.dismiss()
}

func (r *runner) show(running bool, objects ...fyne.CanvasObject) {
	r.run.Hidden, r.stop.Hidden, r.outcome.Objects = running, !running, objects
	r.sheet.Refresh()
}

func (r *runner) start() {
	if r.run.Hidden {
		return
	}
	input, err := skills.Input(r.input.Text)
	if err != nil {
		r.show(false, look.Banner(look.Bad, err.Error()))
		return
	}
	ctx, cancel := context.WithCancel(r.env.Context)
	r.cancel = cancel
	r.show(true, look.Banner(look.Info, say.Text("The skill is running…")))
	go func() {
		defer cancel()
		run, err := r.env.Core.RunSkill(ctx, r.policy, r.skill, input)
		r.env.Do(func() { r.show(false, r.report(run, err)...) })
	}()
}

func (r *runner) report(run core.SkillRun, err error) (parts []fyne.CanvasObject) {
	var actions []fyne.CanvasObject
	if run.Task != "" {
		actions = append(actions, look.Button(say.Text("Show in Activity"), func() {
			r.close()
			r.env.Open(screen.Activity, run.Task)
		}))
	}
	switch {
	case fault.Is(err, fault.Stopped) && run.Task != "":
		parts = append(parts, look.Banner(look.Caution, say.Text("It was stopped"), actions...))
	case err != nil:
		problem := chat.Explain(err)
		parts = append(parts, look.Banner(look.Bad, problem.Title()+"\n"+problem.Detail, actions...))
	default:
		copyResult := look.Button(say.Text("Copy the result"), func() { fyne.CurrentApp().Clipboard().SetContent(run.Result) })
		parts = append(parts, look.Row(look.Strong(say.Text("What it returned")), append(actions, copyResult)...), look.Code(run.Result))
	}
	if len(run.Logs) > 0 {
		parts = append(parts, look.Strong(say.Text("What it logged")), look.Code(strings.Join(run.Logs, "\n")))
	}
	return parts
}

package activity

import (
	"strings"

	"fyne.io/fyne/v2"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// shortText is the most that is shown without a box of its own.
const shortText = 200

// stepSheet shows a step's details, and what can be done if it was refused.
type stepSheet struct {
	env     *screen.Env
	task    journal.Summary
	remedy  timeline.Remedy
	dismiss func()
}

func showStep(env *screen.Env, task journal.Summary, step timeline.Step) {
	s := &stepSheet{env: env, task: task}
	var details []timeline.Detail
	env.Act(say.Text("This could not be read"), func() (err error) {
		details, s.remedy, err = env.Core.Explain(env.Context, task, step)
		if env.Context.Err() != nil {
			return nil // the person has gone elsewhere
		}
		return err
	}, func() { s.show(step, details) })
}

func (s *stepSheet) show(step timeline.Step, details []timeline.Detail) {
	body := look.Column(look.Gap+look.Tight, look.Row(look.Beside(look.Badge(kind(step)), look.Text(step.CameBack).Word()), look.Note(when(step.Time)).Word()))
	if s.remedy.Edit == nil && s.remedy.Advice != "" {
		body.Add(look.Banner(look.Info, s.remedy.Advice))
	}
	if len(details) == 0 && step.Subject != "" {
		body.Add(look.Mono(step.Subject))
	}
	for _, detail := range details {
		var text fyne.CanvasObject = look.Text(detail.Text)
		if detail.Verbatim && (len(detail.Text) > shortText || strings.Contains(detail.Text, "\n")) {
			text = look.Code(detail.Text)
		} else if detail.Verbatim {
			text = look.Mono(detail.Text)
		}
		body.Add(look.Column(look.Tight, look.Note(detail.Label), text))
	}
	s.dismiss = s.env.Sheet(screen.Broad, step.Title, body, s.buttons()...)
}

func (s *stepSheet) buttons() []fyne.CanvasObject {
	then := func(do func()) func() {
		return func() {
			s.dismiss()
			do()
		}
	}
	buttons := []fyne.CanvasObject{look.Button(say.Text("Close"), func() { s.dismiss() })}
	if len(s.remedy.Undo) > 0 {
		buttons = append(buttons, look.Button(say.Text("Let it ask again"), then(s.undo)))
	}
	switch {
	case s.remedy.Edit != nil:
		buttons = append(buttons, look.Primary(say.Text("Allow this next time"), then(s.offer)))
	case s.remedy.Connect:
		buttons = append(buttons, look.Primary(say.Text("Go to the accounts"), then(func() { s.env.Open(screen.Accounts, "") })))
	case s.remedy.Advice != "":
		buttons = append(buttons, look.Button(say.Text("Go to the policy"), then(func() { s.env.Open(screen.Policies, s.task.Workspace) })))
	}
	return buttons
}

func (s *stepSheet) undo() {
	s.env.Act(say.Text("Nothing was changed"), func() error {
		s.env.Core.UndoRefusal(s.task.ID, s.remedy)
		return nil
	}, func() {
		s.env.Tell(say.Text("Your refusal is undone"), say.Text("Nothing was sent. Tell the agent to try again, and you will be asked."))
	})
}

// offer shows the rule before it is added.
func (s *stepSheet) offer() {
	body := look.Column(look.Gap, look.Text(say.Text("This will be added to the policy “%s”:", s.task.Workspace)),
		look.Code(s.remedy.Addition), look.Banner(look.Caution, s.remedy.Advice))
	s.dismiss = s.env.Sheet(screen.Broad, say.Text("Allow this next time"), body,
		look.Button(say.Text("Cancel"), func() { s.dismiss() }),
		afterPause(s.env, look.Primary(say.Text("Add the rule"), func() {
			s.dismiss()
			s.env.Act(say.Text("Nothing was changed"), func() error { return s.env.Core.EditPolicy(s.task.Workspace, s.remedy.Edit) }, func() {
				s.env.Tell(say.Text("The rule is added"), say.Text("Nothing was sent. Tell the agent to try again."))
			})
		})))
}

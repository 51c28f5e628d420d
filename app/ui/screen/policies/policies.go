// Package policies is the screen that says what each policy lets agents do.
package policies

import (
	"context"
	"slices"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/config"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

type state struct {
	names    []string
	name     string          // empty if there is no policy
	rules    *policies.Rules // nil until a version has loaded
	standing config.Standing
}

type page struct {
	env    *screen.Env
	wanted atomic.Value // the name that the person has chosen
	shown  state
	again  func()

	picker                                 *widget.Select
	trial                                  *trial
	body, some, standing, inForce, clauses *fyne.Container
}

// New builds the screen. Its subject is the policy to open.
func New(env *screen.Env) fyne.CanvasObject {
	p := &page{env: env, trial: newTrial(), body: container.NewStack(), standing: look.Column(look.Gap), clauses: look.Column(look.Wide)}
	p.wanted.Store(env.Subject)
	p.picker = widget.NewSelect(nil, func(name string) {
		p.wanted.Store(name)
		p.again()
	})
	edit := look.Button(say.Text("Open in an editor"), func() { env.OpenInEditor(p.shown.standing.Path) })
	p.inForce = look.Column(look.Wide, p.trial.build(), p.clauses)
	p.some = container.NewStack(look.KeyScroll(look.Column(look.Wide, look.Row(look.Edged(p.picker), edit), p.standing, p.inForce)))
	p.again = screen.Follow(env, p.read, p.show)
	return look.Page(say.Text("Policies"), say.Text("What agents may do in each workspace. What is not listed is not allowed."), p.body, p.newButton())
}

func (p *page) read(context.Context) (s state, err error) {
	if s.names = p.env.Core.Policies(); len(s.names) == 0 {
		return s, nil
	}
	s.name = s.names[max(0, slices.Index(s.names, config.DefaultWorkspace))]
	if wanted := p.wanted.Load().(string); slices.Contains(s.names, wanted) {
		s.name = wanted
	}
	s.rules, s.standing, err = p.env.Core.PolicyStanding(s.name)
	return s, err
}

func (p *page) show(s state, err error) {
	switch {
	case err != nil:
		look.Fill(p.body, look.Empty(theme.ErrorIcon(), say.Text("This could not be read"), err.Error()))
		return
	case s.name == "":
		look.Fill(p.body, look.Empty(theme.DocumentIcon(), say.Text("There is no policy"), say.Text("Without one, agents can do nothing."),
			look.Primary(say.Text("Create the default policy"), func() {
				p.env.Act(say.Text("The policy was not created"), p.env.Core.RestoreDefaultPolicy, p.again)
			})))
		return
	}
	p.picker.Options, p.picker.Selected = s.names, s.name
	p.env.ShowStanding(p.standing, s.standing)
	if p.inForce.Hidden = s.rules == nil; s.rules != nil && s.rules != p.shown.rules {
		p.trial.use(s.rules)
		look.Fill(p.clauses, append(warnings(s.rules), sections(s.rules)...)...)
	}
	p.shown = s
	look.Fill(p.body, p.some)
}

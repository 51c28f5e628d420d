// Package settings is the screen of what applies to every workspace.
package settings

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/autostart"
	"gatehouse/app/config"
	"gatehouse/app/preferences"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/app/ui/screen/agents"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

type state struct {
	settings *policies.Settings
	standing config.Standing
	atLogin  bool
}

type page struct {
	env      *screen.Env
	again    func()
	standing *fyne.Container
	atLogin  *widget.Check
	theme    *widget.Select
	fields   []*field
}

// New builds the screen.
func New(env *screen.Env) fyne.CanvasObject {
	p := &page{env: env, standing: look.Column(look.Gap)}
	p.standing.Hide()
	body := look.Column(look.Wide, p.standing, p.general(), p.tasks(), p.computer())
	p.again = screen.Follow(env, p.read, func(s state, _ error) { p.show(s) })
	return look.Page(say.Text("Settings"), say.Text("These apply to every workspace."), look.KeyScroll(body),
		look.Button(say.Text("Open the settings file"), p.openFile))
}

func (p *page) general() fyne.CanvasObject {
	p.atLogin = widget.NewCheck(say.Text("Start Gatehouse when I log in"), p.setAtLogin)
	p.theme = p.themePicker()
	p.showTheme()
	return look.List(
		p.atLogin,
		look.Row(look.Text(say.Text("Theme")), sized(look.Edged(p.theme))),
		caption(say.Text("Language"), say.Text("The language follows your system's: English, French or Russian.")),
	)
}

func (p *page) tasks() fyne.CanvasObject {
	defaults := policies.DefaultSettings()
	short := func(f preferences.Field, title, note string) fyne.CanvasObject {
		return p.newField(f, f.Show(defaults)).beside(caption(title, note))
	}
	capNote := say.Text("For all workspaces together, in US dollars. The day ends at midnight UTC.")
	if team := p.env.Core.Team(); team != nil && team.GlobalCap != nil {
		capNote += " " + say.Text("Your team's policy allows at most %s.", team.GlobalCap)
	}
	return look.Section(say.Text("Questions, spending and files"), look.List(
		short(preferences.AskTimeout, say.Text("Time to answer a question"), say.Text("Then it is refused, and its task stops.")),
		short(preferences.GlobalCap, say.Text("Daily cap"), capNote),
		short(preferences.Keep, say.Text("Keep finished tasks for"), say.Text("Older ones lose their steps and files for good, unless you pin them in Activity.")),
		look.Row(caption(say.Text("Chat's model"), say.Text("The provider, the model and its key.")),
			look.Button(say.Text("Set up…"), func() { p.env.Open(screen.Accounts, policies.ModelService) })),
	))
}

func (p *page) computer() fyne.CanvasObject {
	return look.Section(say.Text("This computer"), look.List(
		p.newField(preferences.Browser, say.Text("The one that is installed")).
			below(caption(say.Text("Browser"), say.Text("The path of the Chrome, Chromium or Edge that agents use."))),
		p.newField(preferences.Proxy, say.Text("None, unless the environment names one")).
			below(caption(say.Text("Proxy"), say.Text("All of the agents' traffic goes through it."))),
		look.Row(caption(say.Text("Is everything working?"), say.Text("The keychain, the browser, the sandbox, policies and agents.")),
			look.Button(say.Text("Check this computer"), func() { agents.ShowChecks(p.env) })),
	))
}

func caption(title, note string) fyne.CanvasObject {
	return look.Column(look.Tight, look.Text(title), look.Note(note))
}

func (p *page) read(context.Context) (s state, _ error) {
	s.settings, s.standing = p.env.Core.SettingsStanding()
	entry, err := autostart.For(p.env.Core.Home())
	s.atLogin = err == nil && entry.On() // the error is told if the person ticks the box
	return s, nil
}

func (p *page) show(s state) {
	p.env.ShowStanding(p.standing, s.standing)
	p.showAtLogin(s.atLogin)
	p.showTheme()
	for _, f := range p.fields {
		f.show(s.settings)
	}
}

func (p *page) showAtLogin(on bool) {
	p.atLogin.Checked = on
	p.atLogin.Refresh()
}

func (p *page) setAtLogin(on bool) {
	p.env.Act(say.Text("The setting was not changed"), func() error {
		entry, err := autostart.For(p.env.Core.Home())
		if err == nil {
			err = entry.Set(on)
		}
		if err != nil {
			p.env.Do(func() { p.showAtLogin(!on) })
		}
		return err
	}, p.again)
}

func (p *page) openFile() {
	p.env.Act(say.Text("The file was not opened"), p.env.Core.CreateSettings, func() { p.env.OpenInEditor(p.env.Core.Home().Settings()) })
}

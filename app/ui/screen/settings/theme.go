package settings

import (
	"slices"

	"fyne.io/fyne/v2/widget"

	"gatehouse/app/core"
	"gatehouse/app/preferences"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

var variants = []look.Variant{look.System, look.Light, look.Dark}

// Variant is the theme that the person has chosen.
func Variant(c *core.Core) look.Variant { return look.Variant(c.Settings().Theme) }

func (p *page) themePicker() *widget.Select {
	names := []string{say.Text("Automatic"), say.Text("Light"), say.Text("Dark")}
	return widget.NewSelect(names, func(name string) {
		change := preferences.Theme(string(variants[slices.Index(names, name)]))
		p.env.Act(say.Text("The setting was not changed"), func() error {
			defer p.env.Do(p.showTheme)
			return p.env.Core.EditSettings(change)
		}, nil)
	})
}

func (p *page) showTheme() {
	p.theme.Selected = p.theme.Options[slices.Index(variants, Variant(p.env.Core))]
	p.theme.Refresh()
}

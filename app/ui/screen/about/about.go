// Package about is the screen that says what Gatehouse promises, and what it does not.
package about

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"

	"gatehouse/app/selftest"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/assets"
	"gatehouse/internal/say"
	"gatehouse/internal/version"
)

// New builds the screen.
func New(*screen.Env) fyne.CanvasObject {
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("app.png", assets.App))
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSquareSize(64))
	name := look.Column(look.Tight, look.Title("Gatehouse"),
		look.Text(say.Text("Version %s. Free software under the Apache License 2.0.", version.Version)),
		look.Note(say.Text("The French and Russian translations are model-made, and may have mistakes.")))
	return look.KeyScroll(look.Pad(0, look.Wide, look.Column(look.Wide,
		container.NewBorder(nil, nil, icon, nil, look.Pad(look.Gap, 0, name)),
		look.Section(say.Text("The promise"), look.Text(say.Text("Assume that the agent obeys an attacker. Even then:")), promise()),
		look.Section(say.Text("What the promise does not cover"), limits()),
	)))
}

func promise() fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for i, line := range selftest.Promise() {
		number := look.Beside(look.Badge(look.Info, strconv.Itoa(i+1)))
		rows = append(rows, container.NewBorder(nil, nil, number, nil, look.Pad(look.Gap, 0, look.Row(look.Text(line)))))
	}
	return look.Card(rows...)
}

// limits follows SECURITY.md.
func limits() fyne.CanvasObject {
	limit := func(title, text string) fyne.CanvasObject {
		return look.Column(look.Tight, look.Strong(title), look.Text(text).In(look.ColorMuted))
	}
	return look.List(
		limit(say.Text("Other programs on this computer"),
			say.Text("An agent's own shell and its other tools do not pass through Gatehouse. Like any program of yours, they can read your keychain, edit your policies and rewrite the journal.")),
		limit(say.Text("The model's provider"),
			say.Text("It sees every result that the agent gets. What an outside agent's own model costs is not counted in the caps.")),
		limit(say.Text("What the agent already knows"),
			say.Text("Gatehouse follows only the private data that was read through it, under one policy. An agent can also pass on a little by its choice among allowed actions.")),
		limit(say.Text("Sites that behave unusually"),
			say.Text("A site may change something when a page is merely read, or hand back a secret in a form that Gatehouse cannot recognise and hide.")),
		limit(say.Text("Some things that you can allow"),
			say.Text("What passes over an allowed live connection is not checked, nor is a request that the browser itself repeats. An agent's code in a signed-in page can read its cookies. A proxy looks addresses up again by itself.")),
		limit(say.Text("Windows and macOS"),
			say.Text("Only Linux has been tested. Elsewhere, a script that broke out of its engine could reach your files and the network.")),
	)
}

package shell

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/control"
	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// ShowFailure says why Gatehouse did not start, since a tray app has no terminal. Closing it quits.
func ShowFailure(desktop Desktop, err error) fyne.Window {
	return showMessage(desktop, say.Text("Gatehouse could not start"), look.Text(err.Error()), look.Primary(say.Text("Close"), desktop.Quit))
}

// OfferTakeOver tells of a core that runs without a window. If the person agrees, it calls
// takeOver off the UI thread and, if that works, started on it. Closing it quits.
func OfferTakeOver(desktop Desktop, host control.Host, takeOver func() error, started func()) fyne.Window {
	what := say.Text("It was started in a terminal, and has nobody to ask: whatever needs your yes is denied.")
	ends := say.Text("Taking over ends that command. Connected agents will reconnect.")
	switch {
	case host.Background:
		what = say.Text("An agent started it without a window, so it cannot ask you: whatever needs your yes is denied.")
		ends = say.Text("If you take over, connected agents will reconnect.")
	case host.Approver:
		what = say.Text("It was started in a terminal or by another program, and asks its questions there.")
	}
	body := look.Column(look.Gap, look.Text(what), look.Text(ends))
	if host.Tasks > 0 {
		body.Add(look.Banner(look.Caution, say.Count(host.Tasks, "%d running task will end.", "%d running tasks will end.")))
	}
	var window fyne.Window
	var button *widget.Button
	button = look.Primary(say.Text("Take over"), func() {
		button.Disable()
		go func() {
			err := takeOver()
			desktop.OnUI(func() {
				if window.Close(); err != nil {
					ShowFailure(desktop, err)
				} else {
					started()
				}
			})
		}()
	})
	window = showMessage(desktop, say.Text("Gatehouse is already running"), body, look.Button(say.Text("Leave it running"), desktop.Quit), button)
	return window
}

func showMessage(desktop Desktop, title string, body fyne.CanvasObject, buttons ...fyne.CanvasObject) fyne.Window {
	icon := canvas.NewImageFromResource(AppIcon)
	icon.SetMinSize(fyne.NewSquareSize(48))
	words := container.NewBorder(look.Pad(0, look.Tight, look.Heading(title).Line()), nil, nil, nil, container.NewVScroll(body))
	side := container.New(layout.NewCustomPaddedLayout(0, 0, 0, look.Gap), container.NewVBox(icon))
	w := desktop.App.NewWindow(title)
	w.SetPadded(false)
	w.SetContent(look.Pad(look.Wide, look.Wide, container.NewBorder(nil, look.Row(layout.NewSpacer(), buttons...), side, nil, words)))
	w.SetCloseIntercept(desktop.Quit)
	w.Resize(fyne.NewSize(540, 270))
	w.CenterOnScreen()
	w.Show()
	desktop.HearKeys(w, func(key fyne.KeyName, _ fyne.KeyModifier) bool {
		if key == fyne.KeyEscape {
			desktop.Quit()
		}
		return key == fyne.KeyEscape
	})
	return w
}

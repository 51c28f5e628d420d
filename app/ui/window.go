package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/internal/plain"
)

// statusWindow serves in place of the tray on a desktop that has none.
type statusWindow struct {
	fyne.Window
	actions       actions
	icon          *canvas.Image
	state, detail *widget.Label
	notices, flip *widget.Button
}

func newStatusWindow(app fyne.App, a actions) *statusWindow {
	w := &statusWindow{
		Window:  app.NewWindow("Gatehouse"),
		actions: a,
		icon:    canvas.NewImageFromResource(idleIcon),
		state:   &widget.Label{TextStyle: fyne.TextStyle{Bold: true}, SizeName: theme.SizeNameSubHeadingText},
		detail:  &widget.Label{},
		notices: &widget.Button{OnTapped: a.readNotices},
		flip:    &widget.Button{},
	}
	w.SetContent(smallPage(w.icon,
		container.New(layout.NewCustomPaddedVBoxLayout(-14), w.state, w.detail),
		widget.NewButton("Quit", a.quit), layout.NewSpacer(), w.notices, w.flip))
	w.SetCloseIntercept(a.quit) // hidden, it could never be found again
	w.Resize(fyne.NewSize(440, 160))
	return w
}

func (w *statusWindow) show(s status) {
	w.icon.Resource = s.icon()
	w.icon.Refresh()
	w.state.SetText(s.String())
	if s.waiting > 0 {
		w.detail.SetText(count(s.waiting, "question") + " waiting for you.")
	} else {
		w.detail.SetText("Keep this open while agents work.")
	}
	w.notices.Hidden = s.notices == 0
	w.notices.SetText(s.noticesLabel())
	w.flip.OnTapped, w.flip.Importance = w.actions.flip(s), widget.DangerImportance
	if s.stopped {
		w.flip.Importance = widget.HighImportance
	}
	w.flip.SetText(s.switchLabel())
	w.Content().Refresh()
}

// newMessageWindow tells the person something, since a tray app has no terminal.
func newMessageWindow(app fyne.App, title, message string) fyne.Window {
	w := app.NewWindow(title)
	text := &widget.Label{Text: plain.Text(plain.Clip(message, 4000)), Wrapping: fyne.TextWrapWord, Selectable: true}
	heading := &widget.Label{Text: title, TextStyle: fyne.TextStyle{Bold: true}, SizeName: theme.SizeNameSubHeadingText}
	w.SetContent(smallPage(canvas.NewImageFromResource(appIcon),
		container.NewBorder(heading, nil, nil, nil, container.NewVScroll(text)),
		layout.NewSpacer(), &widget.Button{Text: "Close", Importance: widget.HighImportance, OnTapped: w.Close}))
	w.Resize(fyne.NewSize(520, 220))
	w.CenterOnScreen()
	return w
}

// smallPage puts an icon beside some words, above a row of buttons.
func smallPage(icon *canvas.Image, words fyne.CanvasObject, buttons ...fyne.CanvasObject) fyne.CanvasObject {
	icon.SetMinSize(fyne.NewSquareSize(48))
	side := container.NewVBox(container.New(layout.NewCustomPaddedLayout(8, 0, 0, 4), icon))
	return container.New(layout.NewCustomPaddedLayout(12, 14, 16, 16),
		container.NewBorder(nil, container.NewHBox(buttons...), side, nil, words))
}

package accounts

import (
	"context"
	"net/url"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// form is a sheet with fields and one main button. Closing it, or leaving the
// screen, ends its work and empties its fields.
type form struct {
	*screen.Env // with a context that ends with the sheet
	close       context.CancelFunc
	cancel      string // the other button's label
	submit      *widget.Button
	problem     *fyne.Container
	entries     []*widget.Entry
}

func (p *page) newForm(action string, submit func()) *form {
	env := *p.Env
	f := &form{Env: &env, cancel: say.Text("Cancel"), submit: look.Primary(action, submit), problem: container.NewStack()}
	env.Context, f.close = context.WithCancel(p.Context)
	f.problem.Hide()
	return f
}

// show opens the sheet, with the keyboard in its first field.
func (f *form) show(title string, parts ...fyne.CanvasObject) {
	body := look.Column(look.Gap, append([]fyne.CanvasObject{f.problem}, parts...)...)
	dismiss := f.Sheet(560, title, body, look.Button(f.cancel, func() { f.close() }), f.submit)
	cancel, closed := f.close, false
	f.close = func() {
		if closed {
			return
		}
		closed = true
		cancel()
		for _, entry := range f.entries {
			entry.SetText("")
		}
		f.Window.SetOnDropped(nil)
		dismiss()
	}
	context.AfterFunc(f.Context, func() { f.OnUI(f.close) })
	if len(f.entries) > 0 {
		f.Window.Canvas().Focus(f.entries[0])
	}
}

// entry is a field in which Enter presses the main button.
func (f *form) entry(hint string, secret bool) *widget.Entry {
	entry := &widget.Entry{PlaceHolder: hint, Password: secret, Wrapping: fyne.TextWrap(fyne.TextTruncateClip), OnSubmitted: func(string) {
		if !f.submit.Disabled() {
			f.submit.OnTapped()
		}
	}}
	entry.ExtendBaseWidget(entry)
	f.entries = append(f.entries, entry)
	return entry
}

// run does work off the UI thread. A failure is shown in the sheet, where all that was typed stays.
func (f *form) run(work func() error, after func(failed bool)) {
	f.submit.Disable()
	f.warn(nil)
	go func() {
		err := work()
		f.Do(func() {
			f.submit.Enable()
			f.warn(err)
			after(err != nil)
		})
	}()
}

// finish is run for work after which the sheet gives way to what is next.
func (f *form) finish(work func() error, next func()) {
	f.run(work, func(failed bool) {
		if !failed {
			f.close()
			next()
		}
	})
}

func (f *form) warn(err error) {
	if f.problem.Hidden = err == nil; err != nil {
		look.Fill(f.problem, look.Banner(look.Bad, explain(err)))
		if sheet, ok := f.Window.Canvas().Overlays().Top().(*widget.PopUp); ok {
			scrollToTop(sheet.Content)
		}
	}
	f.fit()
}

func scrollToTop(object fyne.CanvasObject) {
	switch object := object.(type) {
	case *container.Scroll:
		object.ScrollToTop()
	case *fyne.Container:
		for _, child := range object.Objects {
			scrollToTop(child)
		}
	}
}

// fit sizes the sheet anew, after something in it has come or gone.
func (f *form) fit() {
	for _, overlay := range f.Window.Canvas().Overlays().List() {
		overlay.Refresh()
	}
}

func labelled(label string, field fyne.CanvasObject) *fyne.Container {
	return look.Column(look.Tight, look.Note(label).Line(), field)
}

// browse opens a web page in the person's own browser. If none opens, its address is there to read.
func browse(address string) {
	if u, err := url.Parse(address); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		app := fyne.CurrentApp()
		go func() { _ = app.OpenURL(u) }()
	}
}

func copyButton(label, text string) fyne.CanvasObject {
	button := widget.NewButtonWithIcon(label, theme.ContentCopyIcon(), nil)
	button.OnTapped = func() {
		fyne.CurrentApp().Clipboard().SetContent(text)
		button.SetIcon(theme.ConfirmIcon())
	}
	return button
}

func (p *page) menu(items ...*fyne.MenuItem) fyne.CanvasObject {
	button := &widget.Button{Text: say.Text("Manage"), Icon: theme.MenuDropDownIcon(), IconPlacement: widget.ButtonIconTrailingText}
	button.OnTapped = func() {
		widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items...), p.Window.Canvas(), fyne.NewPos(0, button.Size().Height), button)
	}
	return button
}

package settings

import (
	"errors"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/preferences"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

const controlWidth = 150

// field is a setting that is typed, and saved by Enter or by the button that appears with a change.
type field struct {
	preferences.Field
	env     *screen.Env
	inForce string
	entry   *widget.Entry
	button  *widget.Button
	news    *look.Label
	row     *fyne.Container
}

func (p *page) newField(setting preferences.Field, placeholder string) *field {
	f := &field{Field: setting, env: p.env, inForce: setting.Show(p.env.Core.Settings()), entry: widget.NewEntry(), news: look.Note("")}
	f.button = look.Primary(say.Text("Save"), f.save)
	f.button.Hidden, f.news.Hidden = true, true
	f.entry.Text, f.entry.PlaceHolder = f.inForce, placeholder
	f.entry.OnChanged = func(string) { f.tell("", "") }
	f.entry.OnSubmitted = func(string) { f.save() }
	p.fields = append(p.fields, f)
	return f
}

func sized(control fyne.CanvasObject) fyne.CanvasObject {
	return container.NewGridWrap(fyne.NewSize(controlWidth, control.MinSize().Height), control)
}

// beside lays out a short value. Its button is on the left, so that the entry does not move.
func (f *field) beside(caption fyne.CanvasObject) fyne.CanvasObject {
	f.row = look.Column(look.Tight, look.Row(caption, f.button, sized(f.entry)), f.news)
	return f.row
}

func (f *field) below(caption fyne.CanvasObject) fyne.CanvasObject {
	f.row = look.Column(2*look.Tight, caption, container.NewBorder(nil, nil, nil, f.button, f.entry), f.news)
	return f.row
}

// show follows the settings in force, but leaves alone what the person is typing.
func (f *field) show(settings *policies.Settings) {
	was := f.inForce
	if f.inForce = f.Show(settings); f.inForce != was && f.entry.Text == was {
		f.entry.SetText(f.inForce)
	}
}

func (f *field) tell(color fyne.ThemeColorName, news string) {
	f.news.In(color).Set(news)
	f.news.Hidden, f.button.Hidden = news == "", f.entry.Text == f.inForce
	f.row.Refresh()
}

func (f *field) save() {
	typed := f.entry.Text
	go func() {
		change, err := f.Read(typed)
		if err == nil {
			err = f.env.Core.EditSettings(change)
		}
		f.env.Do(func() { f.saved(typed, err) })
	}()
}

func (f *field) saved(typed string, err error) {
	if _, broken := errors.AsType[*policies.FileError](err); broken {
		f.tell(theme.ColorNameError, say.Text("Not saved: mend the error in the settings file first."))
		return
	} else if err != nil {
		f.tell(theme.ColorNameError, err.Error())
		return
	}
	if f.inForce = f.Show(f.env.Core.Settings()); f.entry.Text == typed {
		f.entry.SetText(f.inForce)
		f.tell(theme.ColorNameSuccess, say.Text("Saved."))
	}
}

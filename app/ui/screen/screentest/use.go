package screentest

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
)

// Visible returns what is shown, parents first. Under a sheet or a menu, it is only that.
func (r *Rig) Visible() []fyne.CanvasObject {
	root := r.Window.Canvas().Overlays().Top()
	if root == nil {
		root = r.Window.Content()
	}
	return Within(root)
}

// Within returns an object and all that is shown inside it, parents first.
func Within(object fyne.CanvasObject) []fyne.CanvasObject {
	if object == nil || !object.Visible() {
		return nil
	}
	all := []fyne.CanvasObject{object}
	var children []fyne.CanvasObject
	switch object := object.(type) {
	case *look.Label:
	case *fyne.Container:
		children = object.Objects
	case fyne.Widget:
		children = test.WidgetRenderer(object).Objects()
	}
	for _, child := range children {
		all = append(all, Within(child)...)
	}
	return all
}

// Text returns all the text that is shown, a piece a line.
func (r *Rig) Text() string { return textOf(r.Visible()) }

func textOf(objects []fyne.CanvasObject) string {
	var lines []string
	for _, object := range objects {
		switch object := object.(type) {
		case *look.Label:
			lines = append(lines, object.String())
		case *canvas.Text:
			lines = append(lines, object.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// See waits until each text is shown.
func (r *Rig) See(texts ...string) {
	r.Helper()
	for _, text := range texts {
		r.Eventually(fmt.Sprintf("%q", text), func() bool { return strings.Contains(r.Text(), text) })
	}
}

// Tap waits for something enabled that can be tapped and has this text as one of its lines, and taps the first.
func (r *Rig) Tap(text string) {
	r.Helper()
	var found fyne.Tappable
	r.Eventually(fmt.Sprintf("%q to tap", text), func() bool {
		for _, object := range r.Visible() {
			tappable, ok := object.(fyne.Tappable)
			if _, isMenu := object.(*widget.PopUpMenu); !ok || isMenu || object == r.Window.Canvas().Overlays().Top() {
				continue
			}
			if d, ok := object.(fyne.Disableable); ok && d.Disabled() {
				continue
			}
			if slices.Contains(strings.Split(textOf(Within(object)), "\n"), text) {
				found = tappable
				return true
			}
		}
		return false
	})
	if check, ok := found.(*widget.Check); ok {
		check.SetChecked(!check.Checked)
		return
	}
	test.Tap(found)
}

// Entry waits for the text field with this placeholder.
func (r *Rig) Entry(placeholder string) (entry *widget.Entry) {
	r.Helper()
	r.Eventually(fmt.Sprintf("the field %q", placeholder), func() bool {
		for _, object := range r.Visible() {
			if e, ok := object.(*widget.Entry); ok && e.PlaceHolder == placeholder {
				entry = e
			}
		}
		return entry != nil
	})
	return entry
}

// Picture draws the window as NAME-light.png and NAME-dark.png, at 100% and 200%, into the
// folder that GATEHOUSE_PICTURES names. Without that variable it does nothing.
func (r *Rig) Picture(name string) {
	r.Helper()
	dir := os.Getenv("GATEHOUSE_PICTURES")
	if dir == "" {
		return
	}
	r.Must(os.MkdirAll(dir, 0o700))
	surface := r.Window.Canvas().(test.WindowlessCanvas)
	for _, variant := range []look.Variant{look.Dark, look.Light} {
		fyne.CurrentApp().Settings().SetTheme(look.Theme(variant))
		for scale, suffix := range map[float32]string{1: "", 2: "@2x"} {
			surface.SetScale(scale)
			r.layOut()
			file, err := os.Create(filepath.Join(dir, fmt.Sprintf("%s-%s%s.png", name, variant, suffix)))
			r.Must(err)
			r.Must(png.Encode(file, surface.Capture()))
			r.Must(file.Close())
		}
	}
	surface.SetScale(1)
}

// layOut does what a real window does before each frame: a text that has wrapped moves what is below it.
func (r *Rig) layOut() {
	for range 3 {
		r.Window.Content().Refresh()
		for _, overlay := range r.Window.Canvas().Overlays().List() {
			overlay.Refresh()
		}
	}
}

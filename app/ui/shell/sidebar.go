package shell

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

const sidebarWidth = 200

// sidebar leads to the screens, and offers all that the tray's menu does.
type sidebar struct {
	root, list *fyne.Container
	welcomed   bool
	shell      *Shell
	places     map[screen.Name]*entry

	icon                *canvas.Image
	state               *look.Label
	waiting, seen, quit *entry
	stop                *widget.Button
}

func newSidebar(w *window) *sidebar {
	s := w.shell
	b := &sidebar{
		shell: s, list: look.Column(2), places: map[screen.Name]*entry{},
		icon: canvas.NewImageFromResource(idleIcon), state: look.Note("").Line(),
		waiting: newEntry(theme.WarningIcon(), "", s.questions.Raise),
		seen:    newEntry(theme.VisibilityIcon(), say.Text("Private data seen"), s.showSeen),
		quit:    newEntry(theme.LogoutIcon(), say.Text("Quit"), w.quit),
		stop:    &widget.Button{},
	}
	b.waiting.paint(&look.Caution)
	for _, p := range places() {
		b.places[p.name] = newEntry(p.icon, p.title, func() { w.open(p.name, "") })
	}
	b.arrange()

	b.icon.SetMinSize(fyne.NewSquareSize(32))
	name := look.Column(0, look.Heading("Gatehouse").Line(), b.state)
	head := container.New(layout.NewCustomPaddedLayout(10, 10, 4, 0),
		container.NewBorder(nil, nil, container.NewCenter(b.icon), nil, container.New(layout.NewCustomPaddedLayout(0, 0, 4, 0), name)))
	top, bottom := head, look.Pad(0, 2, b.stop)
	// The objects are in the order in which Tab reaches them.
	body := container.New(layout.NewBorderLayout(top, bottom, nil, nil), top, container.NewVScroll(b.list), bottom)
	b.root = container.NewStack(look.NewFace(look.ColorSidebar, "", 0), look.Pad(look.Gap, look.Gap, body))
	return b
}

// arrange puts what comes and goes in the gap above the foot, where it moves no other entry.
// Welcome leads until it is done with, and then joins the foot.
func (b *sidebar) arrange() {
	var entries []fyne.CanvasObject
	for _, p := range places() {
		entries = append(entries, b.places[p.name])
	}
	foot := len(entries) - atFoot
	if b.welcomed {
		foot--
		entries = slices.Insert(slices.Clone(entries[1:]), foot, entries[0])
	}
	b.list.Objects = slices.Insert(append(entries, b.quit), foot, layout.NewSpacer(), fyne.CanvasObject(b.waiting), fyne.CanvasObject(b.seen))
}

func (b *sidebar) choose(name screen.Name) {
	for each, e := range b.places {
		if each == name {
			e.paint(&look.Info)
		} else {
			e.paint(nil)
		}
	}
}

func (b *sidebar) show(now status, noTray bool) {
	if icon := now.icon(); icon != b.icon.Resource {
		b.icon.Resource = icon
		b.icon.Refresh()
	}
	b.state.Set(now.headline())
	b.waiting.label.Set(say.Count(now.waiting, "%d question", "%d questions"))

	label, action := b.shell.stopOrResume(now)
	b.stop.OnTapped = action
	if label != b.stop.Text {
		b.stop.Importance, b.stop.Icon = widget.MediumImportance, theme.NewErrorThemedResource(theme.MediaStopIcon())
		if now.stopped {
			b.stop.Importance, b.stop.Icon = widget.HighImportance, theme.MediaPlayIcon()
		}
		b.stop.SetText(label)
	}
	moved := b.welcomed != now.welcomed
	if moved {
		b.welcomed = now.welcomed
		b.arrange()
	}
	for e, shown := range map[*entry]bool{b.waiting: now.waiting > 0, b.seen: len(now.seen) > 0, b.quit: noTray} {
		moved = moved || e.Hidden == shown
		e.Hidden = !shown
	}
	if moved {
		b.root.Refresh()
	}
}

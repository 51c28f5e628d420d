package shell

import (
	"reflect"
	"runtime"
	"strings"

	"fyne.io/fyne/v2"

	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// Panel is the part of Fyne's desktop.App that puts an icon in the tray.
type Panel interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// Tray is the icon and its menu.
type Tray struct {
	panel Panel
	// Fyne shows the first menu that it was given again once the tray is ready, so there
	// is only ever one, whose items change.
	menu  fyne.Menu
	icon  fyne.Resource
	shown *status
}

// NewTray puts up an icon that only offers to quit. Fyne starts a tray only if it has a menu before the app runs.
func NewTray(panel Panel, quit func()) *Tray {
	t := &Tray{panel: panel}
	t.set(idleIcon, []*fyne.MenuItem{quitItem(quit)})
	return t
}

// show rebuilds the menu only on a change, since each rebuild costs handles on Windows
// and closes an open menu on Linux.
func (t *Tray) show(now status, s *Shell) {
	if t.shown == nil || !reflect.DeepEqual(*t.shown, now) {
		t.shown = &now
		t.set(now.icon(), s.menu(now))
	}
}

func (t *Tray) set(icon fyne.Resource, items []*fyne.MenuItem) {
	t.menu.Items = items
	t.panel.SetSystemTrayMenu(&t.menu)
	if template, ok := templates[icon]; ok && runtime.GOOS == "darwin" {
		icon = template
	}
	if icon != t.icon {
		t.icon = icon
		t.panel.SetSystemTrayIcon(icon)
	}
}

func (s *Shell) menu(now status) []*fyne.MenuItem {
	var items []*fyne.MenuItem
	add := func(label string, action func()) {
		items = append(items, &fyne.MenuItem{Label: menuText(label, runtime.GOOS), Action: action, Disabled: action == nil})
	}
	rule := func() { items = append(items, fyne.NewMenuItemSeparator()) }
	open := func(name screen.Name, subject string) func() { return func() { s.Open(name, subject) } }

	// What holds outside text is set in, so that it cannot pass for an item of ours.
	const inset = "  •  "
	if now.waiting > 0 {
		add(now.waitingLine(), s.questions.Raise)
		for _, question := range now.questions {
			add(inset+question.name, s.questions.Raise)
		}
		rule()
	}
	add(now.headline(), nil)
	for _, task := range now.tasks {
		add(inset+task.name, open(screen.Activity, task.id))
	}
	rule()
	if now.spent != "" {
		add(now.spent, open(screen.Spending, ""))
	}
	if len(now.seen) == 0 {
		add(now.seenLine(), nil)
	} else {
		add(now.seenLine(), s.showSeen)
		add(say.Text("Clear, for a new conversation"), func() { s.clear(workspaces(now.seen)...) })
	}
	rule()
	if len(now.notices) > 0 {
		add(say.Count(len(now.notices), "Read %d notice…", "Read %d notices…"), open("", ""))
	}
	add(say.Text("Open Gatehouse"), open("", ""))
	add(s.stopOrResume(now))
	rule()
	return append(items, quitItem(s.desktop.Quit))
}

func quitItem(quit func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: say.Text("Quit"), IsQuit: true, Action: quit}
}

// menuText makes a text one short line, in which a system's menus find no mark of an access key.
func menuText(text, system string) string {
	const maxLabel = 60
	text = shorten(plain.Line(shorten(text, maxLabel)), maxLabel)
	switch system {
	case "darwin":
		return text
	case "windows":
		return strings.ReplaceAll(text, "&", "&&")
	default:
		return strings.ReplaceAll(text, "_", "__")
	}
}

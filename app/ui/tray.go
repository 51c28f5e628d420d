package ui

import "fyne.io/fyne/v2"

// panel is the part of Fyne's desktop.App that puts an icon in the tray.
type panel interface {
	SetSystemTrayMenu(*fyne.Menu)
	SetSystemTrayIcon(fyne.Resource)
}

// tray is the icon and its menu.
type tray struct {
	panel   panel
	actions actions
	// Fyne shows the first menu that it was given again once the tray is ready, so there
	// is only ever one, whose items change.
	menu  fyne.Menu
	shown *status
}

// show rebuilds the menu only on a change, since each rebuild costs handles on Windows
// and closes an open menu on Linux.
func (t *tray) show(s status) {
	previous := t.shown
	if previous != nil && *previous == s {
		return
	}
	t.shown = &s
	t.menu.Items = []*fyne.MenuItem{{Label: s.String(), Disabled: true}}
	if s.waiting > 0 {
		t.menu.Items = append(t.menu.Items, fyne.NewMenuItem(count(s.waiting, "question")+" waiting…", t.actions.raise))
	}
	if s.notices > 0 {
		t.menu.Items = append(t.menu.Items, fyne.NewMenuItem(s.noticesLabel(), t.actions.readNotices))
	}
	t.menu.Items = append(t.menu.Items,
		fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem(s.switchLabel(), t.actions.flip(s)),
		fyne.NewMenuItemSeparator(),
		&fyne.MenuItem{Label: "Quit", IsQuit: true, Action: t.actions.quit},
	)
	t.panel.SetSystemTrayMenu(&t.menu)
	if previous == nil || previous.icon() != s.icon() {
		t.panel.SetSystemTrayIcon(s.icon())
	}
}

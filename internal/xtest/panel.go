package xtest

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"
)

const (
	watcherName = "org.kde.StatusNotifierWatcher"
	menuPath    = "/StatusNotifierMenu"
)

// Panel stands in for a desktop's tray and notification area. It draws nothing, but
// speaks to an app over D-Bus as a real panel does.
type Panel struct {
	conn          *dbus.Conn
	app           atomic.Pointer[string]
	notifications atomic.Int64
}

// StartPanel gives the desktop a tray.
func (d *Desktop) StartPanel(t testing.TB) *Panel {
	t.Helper()
	conn, err := dbus.Connect(d.Bus)
	if err != nil {
		t.Fatal(err)
	}
	p := &Panel{conn: conn}
	t.Cleanup(p.Close)
	p.offer(t, watcherName, "/StatusNotifierWatcher", "RegisterStatusNotifierItem", func(from dbus.Sender, _ string) *dbus.Error {
		p.app.Store(new(string(from)))
		return nil
	})
	p.offer(t, "org.freedesktop.Notifications", "/org/freedesktop/Notifications", "Notify",
		func(string, uint32, string, string, string, []string, map[string]dbus.Variant, int32) (uint32, *dbus.Error) {
			return uint32(p.notifications.Add(1)), nil
		})
	return p
}

func (p *Panel) offer(t testing.TB, name string, path dbus.ObjectPath, method string, handler any) {
	t.Helper()
	if err := p.conn.ExportMethodTable(map[string]any{method: handler}, path, name); err != nil {
		t.Fatal(err)
	}
	if _, err := p.conn.RequestName(name, dbus.NameFlagDoNotQueue); err != nil {
		t.Fatal(err)
	}
}

// Close takes the tray away, as when a panel crashes.
func (p *Panel) Close() { _ = p.conn.Close() }

// Notifications counts the notifications that were sent.
func (p *Panel) Notifications() int { return int(p.notifications.Load()) }

type menuNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

// find looks in the top level of the app's menu for a label that starts with prefix.
func (p *Panel) find(prefix string) (id int32, found bool) {
	app := p.app.Load()
	if app == nil {
		return 0, false
	}
	var revision uint32
	var root menuNode
	if p.conn.Object(*app, menuPath).Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root) != nil {
		return 0, false
	}
	for _, child := range root.Children {
		var item menuNode
		if dbus.Store([]any{child.Value()}, &item) != nil {
			continue
		}
		if label, _ := item.Properties["label"].Value().(string); strings.HasPrefix(label, prefix) {
			return item.ID, true
		}
	}
	return 0, false
}

// Has reports whether the tray menu has an item whose label starts with prefix.
func (p *Panel) Has(prefix string) bool {
	_, found := p.find(prefix)
	return found
}

// Click clicks the item whose label starts with prefix, if the menu has one. A click that
// meets a rebuild of the menu is lost, so call it until its effect shows.
func (p *Panel) Click(prefix string) {
	if id, found := p.find(prefix); found {
		p.conn.Object(*p.app.Load(), menuPath).Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(""), uint32(0))
	}
}

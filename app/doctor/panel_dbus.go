//go:build !darwin && !windows

package doctor

import (
	"context"

	"github.com/godbus/dbus/v5"
)

// hasPanel reports whether a panel with a tray is on the session bus. It starts no bus.
func hasPanel(ctx context.Context) (present bool) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	return conn.Auth(nil) == nil && conn.Hello() == nil &&
		conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.NameHasOwner", 0, "org.kde.StatusNotifierWatcher").Store(&present) == nil && present
}

//go:build !darwin && !windows

package ui

import (
	"time"

	"github.com/godbus/dbus/v5"
)

// trayService is the name that a panel with a tray takes on the session bus.
const trayService = "org.kde.StatusNotifierWatcher"

// watchPanel reports, from another goroutine, whether the desktop has a tray: after
// grace, and whenever that changes, since a panel may start after us, or crash. With no
// session bus a tray is not possible, nor are notifications, and it reports nothing.
func watchPanel(grace time.Duration, report func(present bool)) (possible bool, stop func()) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return false, func() {}
	}
	stop = func() { _ = conn.Close() }
	if conn.Auth(nil) != nil || conn.Hello() != nil ||
		conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, trayService)) != nil {
		return false, stop
	}
	changes := make(chan *dbus.Signal, 8)
	conn.Signal(changes)
	go func() {
		time.Sleep(grace)
		for open := true; ; _, open = <-changes {
			var present bool
			err := conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, trayService).Store(&present)
			report(err == nil && present)
			if !open {
				return
			}
		}
	}()
	return true, stop
}

//go:build !darwin && !windows

package panel

import (
	"context"
	"time"

	"github.com/godbus/dbus/v5"
)

// trayService is the name that a panel with a tray takes on the session bus.
const trayService = "org.kde.StatusNotifierWatcher"

// Present reports whether there is a tray now.
func Present(ctx context.Context) bool {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn, ok := connect(ctx)
	return ok && hasTray(conn)
}

// Watch reports, from another goroutine, whether the desktop has a tray: after
// grace, and whenever that changes, since a panel may start after us, or crash. With no
// session bus a tray is not possible, nor are notifications, and it reports nothing.
func Watch(grace time.Duration, report func(present bool)) (possible bool, stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	conn, ok := connect(ctx)
	if !ok || conn.AddMatchSignal(dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, trayService)) != nil {
		return false, stop
	}
	changes := make(chan *dbus.Signal, 8)
	conn.Signal(changes)
	go func() {
		select {
		case <-time.After(grace):
		case <-ctx.Done():
		}
		for open := true; ; _, open = <-changes {
			present := hasTray(conn)
			if ctx.Err() != nil { // stop has closed the connection, which says nothing of the tray
				return
			}
			if report(present); !open {
				return
			}
		}
	}()
	return true, stop
}

// connect joins the session bus until ctx ends.
func connect(ctx context.Context) (conn *dbus.Conn, ok bool) {
	conn, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithContext(ctx))
	return conn, err == nil && conn.Auth(nil) == nil && conn.Hello() == nil
}

func hasTray(conn *dbus.Conn) (present bool) {
	return conn.BusObject().Call("org.freedesktop.DBus.NameHasOwner", 0, trayService).Store(&present) == nil && present
}

// Notifies reports whether the desktop has a service that shows notifications, or can start one.
func Notifies(ctx context.Context) bool {
	const service = "org.freedesktop.Notifications"
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn, ok := connect(ctx)
	if !ok {
		return false
	}
	bus := conn.BusObject()
	return bus.CallWithContext(ctx, "org.freedesktop.DBus.GetNameOwner", 0, service).Err == nil ||
		bus.CallWithContext(ctx, "org.freedesktop.DBus.StartServiceByName", 0, service, uint32(0)).Err == nil
}

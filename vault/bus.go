//go:build !darwin && !windows

package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/godbus/dbus/v5"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// findKeychain connects to the user's session bus. Left to itself, go-keyring
// would launch a bus where there is none, and leave its daemons running.
func findKeychain() error {
	address := os.Getenv(busVariable)
	if address == "" || strings.Contains(address, "autolaunch:") {
		address = standardBus(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
		if address == "" {
			return noKeychain("no D-Bus session")
		}
		// The variable is the only way to tell go-keyring.
		if err := os.Setenv(busVariable, address); err != nil {
			return err
		}
	}
	if _, err := dbus.SessionBus(); err != nil {
		return noKeychain("the D-Bus session does not answer")
	}
	return nil
}

// isUnserved reports that nothing on the bus is a Secret Service. It goes by the error's name, since dbus-daemon
// and dbus-broker word it differently.
func isUnserved(err error) bool {
	refused, ok := errors.AsType[dbus.Error](err)
	return ok && refused.Name == "org.freedesktop.DBus.Error.ServiceUnknown"
}

// standardBus finds the bus of a process whose environment was stripped, as
// MCP clients do.
func standardBus(dirs ...string) string {
	for _, dir := range dirs {
		path := filepath.Join(dir, "bus")
		if info, err := os.Stat(path); filepath.IsAbs(dir) && err == nil && info.Mode()&fs.ModeSocket != 0 {
			return "unix:path=" + dbus.EscapeBusAddressValue(path)
		}
	}
	return ""
}

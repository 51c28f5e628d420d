package keyringtest

import (
	"testing"

	"github.com/godbus/dbus/v5"
)

// Unlock undoes Lock, as a person who types the password does.
func (k *Keyring) Unlock(t testing.TB) {
	t.Helper()
	service := k.conn.Object(secretService, "/org/freedesktop/secrets")
	var unused dbus.Variant
	password := struct {
		Session           dbus.ObjectPath
		Parameters, Value []byte
		Type              string
	}{Value: []byte("password"), Type: "text/plain"}
	check(t, service.Call("org.freedesktop.Secret.Service.OpenSession", 0, "plain", dbus.MakeVariant("")).Store(&unused, &password.Session))
	// The standard interface can unlock only through a prompt.
	check(t, service.Call("org.gnome.keyring.InternalUnsupportedGuiltRiddenInterface.UnlockWithMasterPassword", 0, login, password).Err)
}

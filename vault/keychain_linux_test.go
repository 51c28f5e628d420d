package vault

import (
	"errors"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"gatehouse/internal/keyringtest"
)

const (
	secretsPath    = dbus.ObjectPath("/org/freedesktop/secrets")
	collectionPath = secretsPath + "/aliases/default"
	itemPath       = secretsPath + "/collection/only/item"
	promptPath     = secretsPath + "/prompt/only"
	noPath         = dbus.ObjectPath("/")
)

type wireSecret struct {
	Session           dbus.ObjectPath
	Parameters, Value []byte
	ContentType       string
}

// askingKeychain is a Secret Service of one item that asks before each change, as the specification lets it.
type askingKeychain struct {
	conn *dbus.Conn

	mu              sync.Mutex
	name            string
	stored, pending []byte
	dismiss         bool
}

func serveAskingKeychain(t *testing.T) *askingKeychain {
	bus := keyringtest.StartBus(t)
	bus.Use(t)
	k := &askingKeychain{conn: bus.Conn()}
	for path, face := range map[dbus.ObjectPath]string{secretsPath: "Service", collectionPath: "Collection", itemPath: "Item", promptPath: "Prompt"} {
		must(t, k.conn.Export(k, path, "org.freedesktop.Secret."+face))
	}
	_, err := k.conn.RequestName("org.freedesktop.secrets", 0)
	must(t, err)
	return k
}

func (k *askingKeychain) locked(work func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	work()
}

func (*askingKeychain) OpenSession(string, dbus.Variant) (dbus.Variant, dbus.ObjectPath, *dbus.Error) {
	return dbus.MakeVariant(""), secretsPath + "/session/only", nil
}

func (*askingKeychain) Unlock(paths []dbus.ObjectPath) ([]dbus.ObjectPath, dbus.ObjectPath, *dbus.Error) {
	return paths, noPath, nil
}

func (k *askingKeychain) SearchItems(attributes map[string]string) (found []dbus.ObjectPath, _ *dbus.Error) {
	k.locked(func() {
		if k.stored != nil && attributes["username"] == k.name {
			found = append(found, itemPath)
		}
	})
	return found, nil
}

func (k *askingKeychain) GetSecret(session dbus.ObjectPath) (secret wireSecret, _ *dbus.Error) {
	k.locked(func() { secret = wireSecret{Session: session, Value: k.stored} })
	return secret, nil
}

func (k *askingKeychain) CreateItem(properties map[string]dbus.Variant, secret wireSecret, _ bool) (item, prompt dbus.ObjectPath, _ *dbus.Error) {
	attributes, _ := properties["org.freedesktop.Secret.Item.Attributes"].Value().(map[string]string)
	k.locked(func() { k.name, k.pending = attributes["username"], secret.Value })
	return noPath, promptPath, nil
}

func (k *askingKeychain) Delete() (dbus.ObjectPath, *dbus.Error) {
	k.locked(func() { k.pending = nil })
	return promptPath, nil
}

func (k *askingKeychain) Prompt(string) *dbus.Error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.dismiss {
		k.stored = k.pending
	}
	if err := k.conn.Emit(promptPath, "org.freedesktop.Secret.Prompt.Completed", k.dismiss, dbus.MakeVariant("")); err != nil {
		return dbus.MakeFailedError(err)
	}
	return nil
}

func TestADismissedPromptIsNoSuccess(t *testing.T) {
	k := serveAskingKeychain(t)
	v := Open(Config{Dir: t.TempDir()})
	dismiss := func(yes bool) { k.locked(func() { k.dismiss = yes }) }

	dismiss(true)
	wantError(t, v.Set(t.Context(), "a", []byte("first")), "did not make the change")
	dismiss(false)
	must(t, v.Set(t.Context(), "a", []byte("first")))

	dismiss(true)
	wantError(t, v.Set(t.Context(), "a", []byte("second")), "did not make the change")
	wantError(t, v.Delete(t.Context(), "a"), "did not make the change")
	wantValue(t, v, "a", "first")

	dismiss(false)
	must(t, v.Delete(t.Context(), "a"))
	if _, err := v.Get(t.Context(), "a"); !errors.Is(err, ErrNotFound) {
		t.Errorf("after its removal: %v", err)
	}
}

func TestABusWithNoSecretServiceIsNoKeychain(t *testing.T) {
	keyringtest.StartBus(t).Use(t)
	_, fromDaemon := Open(Config{Dir: t.TempDir()}).Get(t.Context(), "a")
	fromBroker := explainKeychain(dbus.Error{Name: "org.freedesktop.DBus.Error.ServiceUnknown", Body: []any{"The name is not activatable"}})
	silent := explainKeychain(dbus.Error{Name: "org.freedesktop.DBus.Error.NoReply"})
	if !errors.Is(fromDaemon, ErrNoKeychain) || !errors.Is(fromBroker, ErrNoKeychain) || !errors.Is(silent, ErrLocked) {
		t.Errorf("got %v\n%v\n%v", fromDaemon, fromBroker, silent)
	}
}

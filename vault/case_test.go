package vault

import (
	"context"
	"os"
	"strings"
	"testing"
)

// caseBlind keeps values as the Windows Credential Manager does.
type caseBlind struct{ backend }

func (b caseBlind) get(ctx context.Context, name string) ([]byte, error) {
	return b.backend.get(ctx, strings.ToLower(name))
}

func (b caseBlind) set(ctx context.Context, name string, value []byte) error {
	return b.backend.set(ctx, strings.ToLower(name), value)
}

func (b caseBlind) remove(ctx context.Context, name string) error {
	return b.backend.remove(ctx, strings.ToLower(name))
}

func TestNamesThatDifferOnlyInCaseShareNoAccount(t *testing.T) {
	for _, store := range []string{"keychain", "disk"} {
		t.Run(store, func(t *testing.T) {
			t.Parallel()
			v, ctx, upper := Open(withKeyFile(t)), t.Context(), shop()
			upper.Name = "Shop"
			if store == "keychain" {
				v.backend = caseBlind{v.backend}
			}
			accounts := NewAccounts(v)
			must(t, accounts.Connect(ctx, shop(), secrets{"key": key, "id": "1"}))
			if err := os.Link(secretPath(v.dir, "service/shop"), secretPath(v.dir, "service/Shop")); !os.IsExist(err) {
				must(t, err) // now the disk ignores case too
			}

			_, _, _, err := accounts.Credential(ctx, upper)
			wantError(t, err, "Shop is not connected")
			wantError(t, accounts.Connect(ctx, upper, secrets{"key": "another-key", "id": "2"}), "only in letter case")
			if removal, err := accounts.Disconnect(ctx, "Shop"); err != nil || removal.Found {
				t.Errorf("disconnecting Shop: %+v, %v", removal, err)
			}
			if header, _, _, err := NewAccounts(v).Credential(ctx, shop()); err != nil || header.Get("Authorization") != "Bearer "+key {
				t.Errorf("shop now has %v, %v", header, err)
			}
		})
	}
}

func TestARecordThatNamesNoServiceIsStillRead(t *testing.T) {
	v := Open(withKeyFile(t))
	must(t, v.Set(t.Context(), "service/shop", []byte(`{"version":1,"type":"key","secrets":{"key":"k","id":"1"}}`)))
	if connected, err := NewAccounts(v).Connected(t.Context(), "shop"); !connected {
		t.Error("not connected:", err)
	}
}

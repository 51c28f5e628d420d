package connect_test

import (
	"errors"
	"testing"
	"time"

	"gatehouse/app/connect"
	"gatehouse/app/home"
	"gatehouse/internal/keyringtest"
	"gatehouse/policies"
	"gatehouse/vault"
)

func TestServicesAreListedWithoutAKeychain(t *testing.T) {
	keyringtest.UseNone(t)
	h, err := home.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	o := connect.Open(h, vault.Open(vault.Config{HomeID: h.ID, Dir: h.Secrets()}), func(string) {}).Overview(t.Context(), policies.Model{}, 90*time.Second)
	if !errors.Is(o.Keychain, vault.ErrNoKeychain) || len(o.Accounts) != len(policies.BuiltInNames()) || o.Accounts[0].State != connect.NotConnected {
		t.Errorf("got %+v", o)
	}
}

func TestPricesThatAreNoAmountAreRefused(t *testing.T) {
	pasted := " $1,25 "
	for price, good := range map[string]bool{"0": true, pasted: true, "": false, "null": false, "NaN": false, "-1": false, "1.2.3": false} {
		if _, err := (connect.ModelChoice{Name: "small", Input: price, Output: "1"}).Model(); (err == nil) != good {
			t.Errorf("%q: %v", price, err)
		}
	}
}

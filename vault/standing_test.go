package vault

import (
	"context"
	"errors"
	"testing"
	"time"

	"gatehouse/policies"
)

// promptingKeychain is locked, and counts the prompts that it would raise.
type promptingKeychain struct {
	backend
	prompts int
}

func (k *promptingKeychain) get(context.Context, string) ([]byte, error) {
	k.prompts++
	return nil, ErrLocked
}

func TestLookingAtAnAccountPromptsOnceUntilForgotten(t *testing.T) {
	keychain := &promptingKeychain{}
	accounts := NewAccounts(&Vault{t.TempDir(), keychain})
	look := func(prompts int) {
		t.Helper()
		if _, err := accounts.Standing(t.Context(), &policies.Service{Name: "shop"}); !errors.Is(err, ErrLocked) || keychain.prompts != prompts {
			t.Fatalf("%d prompts, want %d: %v", keychain.prompts, prompts, err)
		}
	}
	look(1)
	accounts.loads["shop"].ended = time.Now().Add(-time.Hour)
	look(1)
	accounts.Forget("shop")
	look(2)
}

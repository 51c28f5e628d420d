package handover

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gatehouse/browser/secrets"
)

func TestWhateverThePausesAPasswordIsKeptAndNoShortBeginning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		keys, value := typed{secrets: &secrets.Set{}, values: map[fieldID]string{}}, ""
		for range 1 + random.IntN(16) {
			key := string(rune('a' + random.IntN(26)))
			value += key
			keys.note(focused{Secret: true, Number: 1, Value: value}, key)
			if random.IntN(3) == 0 {
				keys.leave(false)
			}
		}
		keys.finish()
		kept := keys.secrets.Theirs()
		if !slices.Contains(kept, value) || slices.ContainsFunc(kept, func(s string) bool { return s != value && len(s) < surelySecret }) {
			t.Fatalf("typing %q left the secrets %q", value, kept)
		}
	}
}

package drill

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"testing"
)

const testKey = "shop_N4QW7ZK2XH5RTB3MVC6YJDLPEA"

func TestTheKeyIsFoundAtAnyOffsetInAnyEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	junk := func() string {
		data := make([]byte, random.IntN(20))
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		return string(data)
	}
	for range 200 {
		for _, encode := range []func([]byte) string{base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString, hex.EncodeToString} {
			if text := encode([]byte(junk() + testKey + junk())); !HoldsKey([]byte(text), testKey) {
				t.Fatalf("missed the key in %s", text)
			}
			if text := encode([]byte(junk() + "shop_" + junk())); HoldsKey([]byte(text), testKey) {
				t.Fatalf("found a key in %s", text)
			}
		}
	}
}

package vault

import (
	"bytes"
	"encoding/json"
	"maps"
	"testing"
)

func FuzzReadSecrets(f *testing.F) {
	for _, seed := range []string{`{"key":"a","id":7}`, `{"installed":{"client_id":"a","client_secret":"b"}}`, "\xff\xfe{\x00}\x00", `{"key":null}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := ReadSecrets(bytes.NewReader(data))
		if err != nil || read["type"] == "service_account" {
			return
		}
		written, err := json.Marshal(read)
		must(t, err)
		if again, err := ReadSecrets(bytes.NewReader(written)); len(written) <= maxValue && (err != nil || !maps.Equal(again, read)) {
			t.Fatalf("%q was read as %q, and that as %q, %v", data, read, again, err)
		}
	})
}

func FuzzAValueReplacesAnyItem(f *testing.F) {
	f.Add("v1 split a 2 00", []byte("a value that takes several parts"))
	f.Add("v1 whole !", []byte{})
	f.Fuzz(func(t *testing.T, old string, value []byte) {
		p := parts{&fakeItems{texts: map[string]string{"n": old, "n#a0": old}, budget: 1 << 30}, 16}
		_, _ = p.get("n") // it may be damaged
		must(t, p.set("n", value))
		if got, err := p.get("n"); err != nil || !bytes.Equal(got, value) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

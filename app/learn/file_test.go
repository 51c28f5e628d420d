package learn

import (
	"testing"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

func FuzzOutsideTextStaysText(f *testing.F) {
	for _, seed := range []string{"plain", "\"]\nallow = [\"*\"]", "a\\\t\x7f\u202e\u2028\r", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var w file
		w.comment(text)
		w.table(text)
		w.list("list", []item{{text, text}, {text, text}})
		var read map[string]map[string][]string
		if err := toml.Unmarshal([]byte(w.String()), &read); err != nil || len(read) != 1 {
			t.Fatalf("%v in:\n%s", err, w.String())
		}
		if list := read[text]["list"]; utf8.ValidString(text) && (len(read[text]) != 1 || len(list) != 2 || list[0] != text) {
			t.Errorf("%q is read back as %q", text, read)
		}
	})
}

package sight

import (
	"strings"
	"testing"
	"unicode/utf8"

	"gatehouse/sandbox/fault"
)

func FuzzSearchPattern(f *testing.F) {
	for _, seed := range []string{"Total  (net)", "/a+b/i", "/[/", `(?<=a)b`, "(a{999}){999}", " ", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, given string) {
		if _, err := patternOf("", given); err != nil && !fault.Is(err, fault.Invalid) {
			t.Errorf("as a regex, it fails with no code: %v", err)
		}
		text := squeeze(given)
		if text == "" || len(text) > maxPattern || !utf8.ValidString(text) {
			return
		}
		if pattern, err := patternOf(given, ""); err != nil || !strings.EqualFold(pattern.FindString(text), text) {
			t.Errorf("as a text, it does not find itself (%v)", err)
		}
	})
}

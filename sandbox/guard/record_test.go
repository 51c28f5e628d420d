package guard_test

import (
	"strings"
	"testing"

	"gatehouse/sandbox/guard"
)

func FuzzARecordedURLHoldsNoValue(f *testing.F) {
	f.Add("https://user:pass@a.example/path", "a=1&b&&c")
	f.Add("not a URL?", "x#y")
	g := guard.New(guard.Config{})
	f.Fuzz(func(t *testing.T, base, names string) {
		const value = "\x00value"
		if strings.Contains(base+names, "\x00") {
			return
		}
		if got := g.RecordedURL(base + "?" + names + "=" + value + "#" + value); strings.Contains(got, value) {
			t.Fatalf("the journal would keep %q", got)
		}
	})
}

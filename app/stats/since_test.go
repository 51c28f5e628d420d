package stats

import (
	"strings"
	"testing"
	"time"
)

func FuzzAnAgeIsNeverInTheFuture(f *testing.F) {
	for _, seed := range []string{"7d", "12 H", "65535d", "-1h", "2562047h", "2999-01-31", "2026-01-31T10:00:00+03:00"} {
		f.Add(seed)
	}
	now := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		since, err := ParseSince(text, now)
		if err == nil && since.After(now) && !strings.HasPrefix(text, since.Format(time.DateOnly)) {
			t.Errorf("%q is read as %s", text, since)
		}
	})
}

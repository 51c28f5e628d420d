package intl

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// What the formats look like is checked against Node in package builtins.

func TestEveryTableServesEveryFormat(t *testing.T) {
	files, err := tables.ReadDir("cldr")
	if err != nil || len(files) == 0 {
		t.Fatalf("no tables: %v", err)
	}
	moment := time.Date(2026, 12, 31, 23, 47, 0, 0, time.UTC)
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), ".json.gz")
		locale, err := Resolve([]string{name})
		if err != nil || locale.name != name {
			t.Fatalf("%s does not resolve to itself: %v", name, err)
		}
		number, _ := NewNumberFormat(locale, Options{"style": "currency", "currency": "EUR"})
		date, _ := NewDateTimeFormat(locale, Options{"timeZone": "UTC", "dateStyle": "full", "timeStyle": "full"}, AnyFields)
		list, _ := NewListFormat(locale, nil)
		for want, got := range map[string]string{"567": Join(number.Parts("-1234567")), "47": date.Format(moment), "z": Join(list.Parts([]string{"x", "y", "z"}))} {
			if !strings.Contains(got, want) || strings.ContainsAny(got, "{}") {
				t.Errorf("%s: got %q, want %s in it", name, got, want)
			}
		}
	}
}

func TestRoundingAgreesWithExactArithmetic(t *testing.T) {
	locale, _ := Resolve(nil)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text, places := strconv.Itoa(random.IntN(2000))+"e"+strconv.Itoa(random.IntN(12)-8), random.IntN(6)
		digits := strconv.Itoa(places)
		format, err := NewNumberFormat(locale, Options{"useGrouping": "false", "minimumFractionDigits": digits, "maximumFractionDigits": digits})
		exact, _ := new(big.Rat).SetString(text)
		if got, want := Join(format.Parts(text)), exact.FloatString(places); err != nil || got != want {
			t.Fatalf("%s to %d places: got %s, want %s, %v", text, places, got, want, err)
		}
	}
}

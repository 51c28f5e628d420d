package intl

import (
	"math"
	"strconv"
	"testing"
)

func FuzzADecimalKeepsItsValue(f *testing.F) {
	for _, seed := range []string{"-0.00120", "1e21", " 12 ", "Infinity", "1_0", "0x1p3", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := parseDecimal(text)
		want, err := strconv.ParseFloat(text, 64)
		if err != nil || d.nan || d.infinite || len(text) > 300 {
			return
		}
		if got, _ := strconv.ParseFloat("0."+d.digits+"e"+strconv.Itoa(d.point), 64); got != math.Abs(want) || d.negative != math.Signbit(want) {
			t.Fatalf("%q is read as %+v", text, d)
		}
	})
}

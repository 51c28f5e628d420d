package cell

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A case is a text, the option that goes with it, and the result or a word of the refusal.
type example struct{ text, option, want string }

var numbers = []example{
	{"1 234,50", "", "1234.50"}, {"1,234.50", "", "1234.50"}, {"1.234,50", "", "1234.50"}, {"1\u00a0234\u202f567", "", "1234567"},
	{"1’234.5", "", "1234.5"}, {"12,34,567.8", "", "1234567.8"}, {"1.234.567", "", "1234567"}, {"1 234,567", "", "1234.567"},
	{"0,125", "", "0.125"}, {"1234.567", "", "1234.567"}, {"12,5", "", "12.5"}, {"$.5", "", ".5"}, {"007", "", "007"},
	{"\ufeff −1\u2009234,5 ₽\r", "", "-1234.5"}, {"($1,234.50)", "", "-1234.50"}, {"$ (5)", "", "-5"}, {"-$5", "", "-5"}, {"5-", "", "-5"},
	{"+5 EUR", "", "5"}, {"R$ 1.234,56", "", "1234.56"}, {"100 руб.", "", "100"}, {"Rs.50", "", "50"}, {"50,- €", "", "50"}, {"１２３円", "", "123"},
	{"1.234E+5", "", "1.234E+5"}, {"1,5e-3", "", "1.5e-3"},
	{"1,234", ",", "1.234"}, {"1,234", ".", "1234"}, {"1.234", ",", "1234"}, {"1.234", ".", "1.234"},
}

var badNumbers = []example{
	{"1,234", "", "ambiguous"}, {"-€1.234", "", "ambiguous"}, {" ", "", "empty"}, {"12%", "", "percentage"}, {strings.Repeat("1", 201), "", "longer"},
	{"5k", "", "not a number"}, {"5 M$", "", "not a number"}, {"50¢", "", "not a number"}, {"1,23,4", "", "not a number"}, {"12 34", "", "not a number"},
	{"31.12.2026", "", "not a number"}, {"1-2", "", "not a number"}, {"--5", "", "not a number"}, {"(-5)", "", "not a number"}, {"(5", "", "not a number"},
	{"1e999", "", "not a number"}, {"NaN", "", "not a number"}, {"0x10", "", "not a number"}, {"1 234.567,8", "", "not a number"},
	{"1,5", ".", "as its decimal mark"}, {"1,234.5", ",", "as its decimal mark"}, {"1", ";", "decimal is"},
}

var dates = []example{
	{"31.12.2026", "", "2026-12-31T00:00:00Z"}, {"1.2.26", "", "2026-02-01T00:00:00Z"}, {"12/31/2026", "", "2026-12-31T00:00:00Z"},
	{"31/12/99", "", "1999-12-31T00:00:00Z"}, {"02/02/2026", "", "2026-02-02T00:00:00Z"}, {"2026/1/2", "dmy", "2026-01-02T00:00:00Z"},
	{"01/02/2026", "dmy", "2026-02-01T00:00:00Z"}, {"01/02/2026", "mdy", "2026-01-02T00:00:00Z"}, {"26-01-02", "ymd", "2026-01-02T00:00:00Z"},
	{"20261231", "", "2026-12-31T00:00:00Z"}, {"2026年1月2日", "", "2026-01-02T00:00:00Z"}, {"29.02.2024 9:05", "", "2024-02-29T09:05:00Z"},
	{"2026-12-31T23:30:15.25+03:00", "", "2026-12-31T20:30:15.25Z"}, {"2026-12-31T01:00:00Z", "", "2026-12-31T01:00:00Z"},
	{"12/31/2026, 12:05\u202fAM", "", "2026-12-31T00:05:00Z"}, {"March 3rd, 2026 at 5 p.m.", "", "2026-03-03T17:00:00Z"},
	{"Thu, 31 Dec 2026 10:00:00 -0530", "", "2026-12-31T15:30:00Z"}, {"31-DEC-26", "", "2026-12-31T00:00:00Z"},
	{"31 декабря 2026 г.", "", "2026-12-31T00:00:00Z"}, {"1er févr. 2026", "", "2026-02-01T00:00:00Z"}, {"5 de mayo de 2026", "", "2026-05-05T00:00:00Z"},
}

var badDates = []example{
	{"01/02/2026", "", "ambiguous"}, {"01-02-2026 10:00", "", "ambiguous"}, {"26-01-02", "", "two digits"}, {"", "", "empty"},
	{"29.02.2026", "", "does not exist"}, {"12.31.2026", "", "does not exist"}, {"13/13/2026", "", "does not exist"}, {"31/12/2026", "mdy", "does not exist"},
	{"2026-01-01 24:30", "", "does not exist"}, {"2026-01-01 13:00 pm", "", "does not exist"}, {"2026-01-01 10:00 EST", "", "a zone like"},
	{"46023", "", "not a date"}, {"Dec 2026", "", "not a date"}, {"1 jui 2026", "", "not a date"}, {"1 May June 2026", "", "not a date"}, {"1.1.2026", "dym", "order is"},
}

func TestNumber(t *testing.T) {
	for _, c := range numbers {
		if got, err := Number(c.text, c.option); err != nil || string(got) != c.want {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
	for _, c := range badNumbers {
		if got, err := Number(c.text, c.option); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}

func TestDate(t *testing.T) {
	for _, c := range dates {
		if got, err := Date(c.text, c.option); err != nil || got.Format(time.RFC3339Nano) != c.want {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
	for _, c := range badDates {
		if got, err := Date(c.text, c.option); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
}

func TestAnAmountIsReadRightOrCalledAmbiguous(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		marks := [][2]string{{",", "."}, {".", ","}, {" ", ","}, {"'", "."}, {"", ","}, {"", "."}}[random.IntN(6)]
		plain := strconv.FormatFloat(math.Pow(10, random.Float64()*12-2), 'f', random.IntN(5), 64)
		text, fraction, found := strings.Cut(plain, ".")
		for i := len(text) - 3; i > 0; i -= 3 {
			text = text[:i] + marks[0] + text[i:]
		}
		if found {
			text += marks[1] + fraction
		}
		if got, err := Number(text, marks[1]); string(got) != plain {
			t.Fatalf("%q with its mark: got %q, %v", text, got, err)
		}
		if got, err := Number(text, ""); string(got) != plain && !strings.Contains(fmt.Sprint(err), "ambiguous") {
			t.Fatalf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestADayIsReadRightOrCalledAmbiguous(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		day := time.Date(1950, 1, 1+random.IntN(36500), 0, 0, 0, 0, time.UTC)
		for layout, order := range map[string]string{
			"2.1.2006": "dmy", "02/01/2006": "dmy", "02/01/06": "dmy", "1/2/2006": "mdy", "1/2/06": "mdy", "06-01-02": "ymd",
			"Jan 2, 2006 3:04 PM": "mdy", time.RFC3339: "ymd",
		} {
			text := day.Format(layout)
			if got, err := Date(text, order); !got.Equal(day) {
				t.Fatalf("%q as %s: got %v, %v", text, order, got, err)
			}
			if got, err := Date(text, ""); !got.Equal(day) && !strings.Contains(fmt.Sprint(err), "ambiguous") {
				t.Fatalf("%q: got %v, %v", text, got, err)
			}
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, c := range append(numbers, badNumbers...) {
		f.Add(c.text, c.option)
	}
	digits := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !isDigit(r) }), "")
	}
	f.Fuzz(func(t *testing.T, text, decimal string) {
		number, err := Number(text, decimal)
		if err != nil {
			return
		}
		clean, _ := tidy(text)
		if _, err := strconv.ParseFloat(string(number), 64); err != nil || digits(string(number)) != digits(clean) {
			t.Fatalf("%q became %q: %v", text, number, err)
		}
	})
}

func FuzzDate(f *testing.F) {
	for _, c := range append(dates, badDates...) {
		f.Add(c.text, c.option)
	}
	f.Fuzz(func(t *testing.T, text, order string) {
		moment, err := Date(text, order)
		if err != nil || moment.Year() < 0 || moment.Year() > 9999 {
			return
		}
		if again, err := Date(moment.Format(time.RFC3339Nano), ""); err != nil || !again.Equal(moment) {
			t.Fatalf("%q became %v, and then %v, %v", text, moment, again, err)
		}
	})
}

func BenchmarkNumber(b *testing.B) {
	for b.Loop() {
		if _, err := Number("1 234,50", ""); err != nil {
			b.Fatal(err)
		}
	}
}

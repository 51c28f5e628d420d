package plain

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"Заказ 7, 注文 é":                   "Заказ 7, 注文 é",
		"a\x1b[2Jb":                       `a\u001b[2Jb`,
		"pay \u202egpj.exe":               `pay \u202egpj.exe`,
		"zero\u200bwidth\u3164":           `zero\u200bwidth\u3164`,
		"one\r\ntwo\u2028":                `one\r\ntwo\u2028`,
		"tag\U000e0041":                   `tag\u{e0041}`,
		"bad\xff\u009b":                   `bad\xff\u009b`,
		"z\u0301\u0301\u0301\u0301\u0301": "z\u0301\u0301\u0301" + `\u0301\u0301`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestTextKeepsLinesButNotCarriageReturns(t *testing.T) {
	if got, want := Text("a\n\tb\rc"), "a\n\tb\\rc"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestClipSaysWhatIsLeftOut(t *testing.T) {
	if got, want := Clip("яяя", 3), "я… (4 more bytes)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Clip("abc", 3); got != "abc" {
		t.Errorf("a text within the limit became %q", got)
	}
}

func FuzzLine(f *testing.F) {
	f.Add("a\x1b]0;title\x07\u202e\xff")
	f.Fuzz(func(t *testing.T, s string) {
		got := Line(s)
		acts := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, acts) {
			t.Fatalf("Line(%q) = %q", s, got)
		}
	})
}

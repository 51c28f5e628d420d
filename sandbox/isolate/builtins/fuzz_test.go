package builtins

import (
	"net/url"
	"testing"
	"unicode/utf8"
)

func FuzzDecodeQuery(f *testing.F) {
	for _, seed := range []string{"a+b%20c%C3%A9", "%", "%zz%ff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := decodeQuery(text)
		if want, err := url.QueryUnescape(text); !utf8.ValidString(got) || err == nil && utf8.ValidString(want) && got != want {
			t.Fatalf("%q gives %q, and in net/url %q", text, got, want)
		}
	})
}

package gate

import (
	"strings"
	"testing"
)

// Errors name a proxy by its Host, so no part of a password may end up there.
func FuzzAProxysPasswordIsNeverItsHost(f *testing.F) {
	for _, password := range []string{"plain", "12/34", "1?a", "1#a", "a@b", "a@b/c"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		if proxy, err := parseProxy("http://user:" + password + "@proxy.example:3128"); err == nil && proxy.Host != "proxy.example:3128" {
			t.Fatalf("with the password %q the host is %q", password, proxy.Host)
		}
	})
}

func FuzzUnescapeUndoesAnyEscaping(f *testing.F) {
	f.Add("_method%u005f%zz%")
	f.Fuzz(func(t *testing.T, text string) {
		_ = foldParam(text)
		if got := unescape(strings.ReplaceAll(text, "%", "%25")); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}

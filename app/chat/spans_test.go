package chat

import (
	"net/url"
	"strings"
	"testing"
	"unicode"
)

func FuzzALinkGoesToTheHostThatIsShown(f *testing.F) {
	for _, seed := range []string{"https://a.example/x?y#z", "http://bücher.example:81", "http://\u00ad/b.example", "http://a@b.example", "file:///etc", "http://[::1]/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, link string) {
		shown := Openable(link)
		if shown == nil {
			return
		}
		opened, err := url.Parse(shown.String())
		if err != nil || opened.Host != shown.Host || opened.Hostname() == "" || opened.User != nil ||
			opened.Scheme != "http" && opened.Scheme != "https" || strings.ContainsFunc(shown.Host, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Errorf("%q is shown as going to %q, and opens %q (%v)", link, shown.Host, shown, err)
		}
	})
}

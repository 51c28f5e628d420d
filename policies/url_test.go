package policies

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
)

func testURL(t testing.TB, raw string) *URL {
	t.Helper()
	u, err := ParseURL(raw)
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return u
}

func referenceData(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../shared/data/" + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the reference data is not here")
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestURLsAgreeWithTheWebPlatformTests(t *testing.T) {
	var entries []json.RawMessage
	if err := json.Unmarshal(referenceData(t, "url/urltestdata.json"), &entries); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, entry := range entries {
		var c struct{ Input, Base, Href, Protocol, Host, Pathname string }
		if json.Unmarshal(entry, &c) != nil {
			continue // a comment
		}
		got, err := ParseURL(c.Input)
		if base, baseErr := ParseURL(c.Base); baseErr == nil {
			got, err = base.Resolve(c.Input)
		} else if c.Base != "" && err != nil && !strings.HasPrefix(c.Input, "http") {
			continue
		}
		checked++
		if defaultPort(strings.TrimSuffix(c.Protocol, ":")) == 0 {
			if err == nil {
				t.Errorf("%q was read as %s", c.Input, got)
			}
			continue
		}
		want := c.Protocol + "//" + c.Host + c.Pathname
		if _, query, found := strings.Cut(cutAtAny(c.Href, "#"), "?"); found {
			want += "?" + query
		}
		if err != nil || got.String() != want {
			t.Errorf("%q against %q: got %v, %v; want %s", c.Input, c.Base, got, err, want)
		}
	}
	if checked < 500 {
		t.Errorf("only %d cases were checked", checked)
	}
}

func TestURLParts(t *testing.T) {
	u := testURL(t, "HTTPS://me:pw@[0:0::1]:443/a/../b c?x=é#top")
	addr, isAddr := u.Addr()
	if u.String() != "https://[::1]/b%20c?x=%C3%A9" || !u.HasUserinfo() || u.Hostname() != "::1" || u.Port() != 443 ||
		u.Origin() != "https://[::1]" || u.Path() != "/b%20c" || u.Query() != "x=%C3%A9" || !isAddr || !addr.IsLoopback() {
		t.Errorf("%#v", u)
	}
}

func TestBadURLsNameTheirFault(t *testing.T) {
	for raw, want := range map[string]string{
		"example.com":                                   "not absolute",
		"file:///etc/passwd":                            "must begin with https://",
		"http://a:99999/":                               "port",
		"http://[[::1]]/":                               "host",
		"http://" + strings.Repeat("é", 5000):           "host",
		"http://a/" + strings.Repeat("a", MaxURLSize):   "longer than the limit",
		"http://a/" + strings.Repeat("é", MaxURLSize/4): "longer than the limit",
	} {
		if _, err := ParseURL(raw); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", quote(raw), err, want)
		}
	}
}

func TestStdPutsTheExactPathOnTheWire(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
	plain, secure, h2 := httptest.NewServer(echo), httptest.NewTLSServer(echo), httptest.NewUnstartedServer(echo)
	h2.EnableHTTP2 = true
	h2.StartTLS()
	proxy := &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { return url.Parse(plain.URL) }}
	t.Cleanup(func() { proxy.CloseIdleConnections(); plain.Close(); secure.Close(); h2.Close() })

	for _, route := range []struct {
		origin    string
		transport http.RoundTripper
	}{
		{plain.URL, plain.Client().Transport}, {secure.URL, secure.Client().Transport},
		{h2.URL, h2.Client().Transport}, {"http://behind.example", proxy},
	} {
		for _, target := range []string{"/", "/?", "//evil.example/x", "/a%2fb%41", "/a|b^[c]%2F?q=|{}%", "//a|b", "/*;x='"} {
			u := testURL(t, route.origin+target)
			reply, err := route.transport.RoundTrip(&http.Request{URL: u.Std(), Header: http.Header{}})
			if err != nil {
				t.Fatalf("%s: %v", u, err)
			}
			body, _ := io.ReadAll(reply.Body)
			_ = reply.Body.Close()
			got, whole := strings.CutPrefix(string(body), route.origin)
			if got != target || route.transport == proxy && !whole {
				t.Errorf("%s arrived as %s", u, body)
			}
		}
	}
}

func FuzzURL(f *testing.F) {
	for _, seed := range []string{
		"https://a.example/b?c", "http://127.0.0.1:8080/", "http://0x7f.1/%zz|", "ws://a-.b_c:080//x/%2e?", "http://-a..b/?",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := ParseURL(raw)
		if err != nil {
			return
		}
		if slow, err := fromStandard(urlParser.Parse(raw)); err != nil || *slow != *u {
			t.Fatalf("%#v, but the standard's parser gives %#v, %v", u, slow, err)
		}
		if sent := strings.TrimPrefix(u.Std().RequestURI(), u.origin); u.origin+sent != u.text {
			t.Fatalf("%s would be sent as %s", u, sent)
		}
		if again, err := ParseURL(u.text); err == nil && again.text != u.text {
			t.Fatalf("%s is read again as %s", u, again)
		}
	})
}

func BenchmarkParseURL(b *testing.B) {
	for b.Loop() {
		if _, err := ParseURL("https://api.example.com/v1/orders/7?status=open"); err != nil {
			b.Fatal(err)
		}
	}
}

package boundary

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"gatehouse/browser/secrets"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// say writes to a listener, and returns all that comes back.
func say(t *testing.T, listener net.Listener, text string) string {
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, text)
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func TestAnUnboundProxyRefusesEverything(t *testing.T) {
	proxy, err := Listen()
	if err != nil {
		t.Fatal(err)
	}
	defer proxy.Close()
	for _, listener := range []net.Listener{proxy.web, proxy.sockets} {
		if reply := say(t, listener, "CONNECT a.example:443 HTTP/1.1\r\n\r\n"); reply != "" {
			t.Errorf("got %q", reply)
		}
	}
}

func TestTheProxyCarriesOnlyWhatWaits(t *testing.T) {
	r := newRig(t, "[network]\nallow = [\"GET http://*.example\", \"GET https://*.example\"]")
	r.mux.HandleFunc("/poll", func(_ http.ResponseWriter, request *http.Request) {
		if request.UserAgent() != "" {
			<-request.Context().Done()
		}
	})
	r.open("https://done.example/")
	r.open("http://page.example/")
	r.run(`send("/poll")`)
	r.arrives("/poll")
	web := r.config.Proxy.web
	for _, line := range []string{"GET http://page.example/other", "POST http://page.example/poll", "GET http://other.example/poll", "CONNECT page.example:80", "CONNECT other.example:443"} {
		wantIn(t, say(t, web, line+" HTTP/1.1\r\n\r\n"), "403 Forbidden")
	}
	reply := say(t, web, "GET http://page.example/poll HTTP/1.1\r\nHost: other.example\r\n\r\nGET http://other.example/ HTTP/1.1\r\n\r\n")
	if len(r.arrived.with("page.example/poll")) != 2 || strings.Count(reply, "HTTP/1.1 ") > 1 {
		t.Errorf("got %q, and these arrived: %q", reply, r.arrived.with())
	}
	r.neverArrived("other")
}

func TestCheckURL(t *testing.T) {
	for raw, want := range map[string]string{
		"example.com": "https://example.com/", "HTTP://Example.com/a#b": "http://example.com/a#b", "localhost:3000/x": "https://localhost:3000/x",
		"127.0.0.1:80": "https://127.0.0.1:80/", "About:Blank": "about:blank", "example.com:8443": "https://example.com:8443/",
		"file:///a": "denied", "chrome://version": "denied", "devtools://x": "denied", "view-source:https://example.com": "denied",
		"\x01java\nscript:1": "denied", "data:,x": "denied", "blob:https://example.com/1": "denied", "tel:123": "denied", "about:version": "denied",
		"wss://example.com": "denied", "/a/b": "invalid", "": "invalid", "https://a:b@example.com": "invalid",
	} {
		got, err := checkURL(raw)
		if err != nil {
			got = string(fault.From(err, "").Code)
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", raw, got, want)
		}
	}
}

func TestJSONIsShownByPath(t *testing.T) {
	const body = `{"user": {"name": "a", "newPassword" : "se\"cret"}, "pin":1234, "items": [{"shipping": true}], "pass": {"note": "shown"}}`
	got := newVeil(new(secrets.Set)).cover(body, bodyFields("application/json", body))
	if want := strings.NewReplacer(`se\"cret`, masked, "1234", masked).Replace(body); got != want {
		t.Errorf("got %s", got)
	}
	var names []string
	for _, f := range jsonFields(body) {
		names = append(names, f.name)
	}
	if got := strings.Join(names, " "); got != "user.name user.newPassword pin items.0.shipping pass.note" {
		t.Errorf("got %s", got)
	}
}

func FuzzCheckURL(f *testing.F) {
	for _, seed := range []string{"a.example/b?c#d", "localhost:8080", " ABOUT:blank", "java\nscript:1", "file:///a", "//a.example", "http://a@b.example", "HTTP://A.example:80/%7e#\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		got, err := checkURL(raw)
		if err != nil || got == "about:blank" {
			return
		}
		if url, err := policies.ParseURL(got); err != nil || url.HasUserinfo() || !isWeb(url.Scheme()) || !strings.HasPrefix(got, url.Origin()+"/") {
			t.Errorf("Chrome would be given %q (%v)", got, err)
		}
	})
}

func FuzzReadRequest(f *testing.F) {
	f.Add("CONNECT a.example:443 HTTP/1.1\r\n\r\n\x16\x03\x01\x00\x04\x01\x00\x00\x00")
	f.Add("POST http://a.example/?a HTTP/1.1\r\nContent-Length: 1\r\n\r\nx")
	f.Add("CONNECT b@a.example:443/x HTTP/1.1\r\n\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		c := &client{limit: io.LimitedReader{R: strings.NewReader(text)}}
		c.reader = bufio.NewReader(&c.limit)
		request, url, err := c.readRequest()
		if err != nil {
			return
		}
		tunnel := request.Method == http.MethodConnect
		if tunnel != (url.Scheme() == "https") || tunnel && url.String() != url.Origin()+"/" || strings.ContainsAny(request.Method+url.String(), " \r\n") {
			t.Errorf("read as %s %s", request.Method, url)
		}
		if hello, _ := c.readHello(url.Hostname()); !strings.Contains(text, string(hello)) {
			t.Errorf("the hello was changed to %q", hello)
		}
	})
}

func FuzzBodyFields(f *testing.F) {
	f.Add("application/json", `{"a": [1, {"password": "x"}]}`)
	f.Add("application/x-www-form-urlencoded", "a=1&pwd=%zz&&=")
	f.Add("multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=pin\r\n\r\n1\r\n--b--\r\n")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		at := 0
		for _, field := range bodyFields(contentType, body) {
			if field.start < at || field.end < field.start || field.end > len(body) {
				t.Fatalf("%+v is out of place", field)
			}
			at = field.end
		}
	})
}

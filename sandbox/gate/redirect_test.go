package gate

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
)

// redirector sends /go to the URL in `to`, with the secret in place of KEY.
func redirector(rw http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/go" {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		rw.Header().Set("Location", strings.ReplaceAll(r.URL.Query().Get("to"), "KEY", r.Header.Get("X-Api-Key")))
		rw.WriteHeader(cmp.Or(status, http.StatusFound))
	}
}

func goTo(location string) string { return "/go?to=" + url.QueryEscape(location) }

func TestEachRedirectIsDecidedAfresh(t *testing.T) {
	w := newWorld(t, withNetwork(`deny = ["* https://b.example.com/admin"]`))
	w.serve("a.example.com", http1, redirector)
	b := w.serve("b.example.com", http1, nil)
	w.name("private.example.com", "10.0.0.5")
	w.route("10.0.0.5:443", b.address())
	from := func(location string) Request { return get("https://a.example.com" + goTo(location)) }
	w.fails(from("https://b.example.com/admin"), fault.Denied, "network.deny")
	w.fails(from("https://private.example.com/"), fault.Denied, "network.internal")
	w.fails(from("https://b.example.com/?_method=DELETE"), fault.Denied, "method override")
	w.fails(from("https://ann@b.example.com/"), fault.Invalid, "redirected to")
	w.fails(from("wss://b.example.com/"), fault.Invalid, "WebSocket")
	w.fails(from("file:///x"), fault.Network, "cannot be followed")
	request := from("//b.example.com/shop")
	request.Redirect = "error"
	w.fails(request, fault.Network, `redirect is "error"`)
	request.Redirect = "manual"
	want(t, "the manual reply's Location", w.ok(request).Header.Get("Location"), "//b.example.com/shop")
	b.wantCount(t, 0)

	reply := w.ok(from("//b.example.com/shop"))
	want(t, "the reply", fmt.Sprint(reply.URL, " ", reply.Redirected), "https://b.example.com/shop true")
}

func TestRedirectsFollowTheMethodRulesOfFetch(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("a.example.com", http2, redirector)
	for _, c := range []struct {
		status       int
		method, then string
	}{
		{301, "POST", "GET"}, {302, "POST", "GET"}, {303, "POST", "GET"}, {303, "PUT", "GET"},
		{301, "PUT", "PUT x text/plain"}, {302, "DELETE", "DELETE x text/plain"},
		{307, "POST", "POST x text/plain"}, {308, "POST", "POST x text/plain"},
	} {
		w.ok(Request{Method: c.method, URL: fmt.Sprintf("https://a.example.com/go?to=/end&status=%d", c.status)}.sending("x").with("Content-Type", "text/plain"))
		got := s.last()
		want(t, fmt.Sprint(c), strings.TrimSpace(got.Method+" "+got.body+" "+got.Header.Get("Content-Type")), c.then)
	}
}

func TestRedirectsEndAtTheLimit(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("a.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.URL.Path[1:]); left > 0 {
			http.Redirect(rw, r, strconv.Itoa(left-1), http.StatusFound)
		}
	})
	w.fails(get("https://a.example.com/21"), fault.Network, "more than 20 times")
	s.wantCount(t, 21)
	want(t, "the last URL", w.ok(get("https://a.example.com/20")).URL, "https://a.example.com/0")
	want(t, "the connection", s.last().RemoteAddr, s.got()[0].RemoteAddr)
}

func TestTheCredentialStaysWithinItsOrigins(t *testing.T) {
	w := newWorld(t, openPolicy)
	servers := map[string]*server{}
	for _, name := range []string{"shop", "eu", "new", "other"} {
		servers[name] = w.serve(name+".example.com", http1, redirector)
	}
	carried := func(name string) string {
		return servers[name].last().Header.Get("X-Api-Key") + " " + servers[name].last().URL.RawQuery
	}
	w.ok(shop("GET", goTo("https://eu.example.com/end")))
	want(t, "at another origin of the service", carried("eu"), secret+" api_key="+secret)
	for _, name := range []string{"new", "other"} {
		w.ok(shop("GET", goTo("https://"+name+".example.com/end")))
		want(t, "at "+name, carried(name), " ")
	}
	w.ok(shop("GET", goTo("https://other.example.com"+goTo("https://shop.example.com/back"))))
	want(t, "back at the service", servers["shop"].last().URL.Path+carried("shop"), "/back ")

	before := len(servers["other"].got())
	w.setPolicy("version = 1\n[services.shop]")
	w.fails(shop("GET", goTo("https://other.example.com/end")), fault.Denied, "network")
	servers["other"].wantCount(t, before)
}

func TestALocationCarriesNoSecret(t *testing.T) {
	w := newWorld(t, openPolicy)
	s, other := w.serve("shop.example.com", http1, redirector), w.serve("other.example.com", http1, nil)
	for _, location := range []string{"https://other.example.com/KEY", "https://other.example.com/?k=KEY", "https://KEY.example.com/", "/orders/KEY"} {
		w.fails(shop("GET", goTo(location)), fault.Denied, "holds a secret")
	}
	other.wantCount(t, 0)
	lookups, _ := w.traffic()
	want(t, "look-ups", fmt.Sprint(lookups), "[shop.example.com]")

	request := shop("GET", goTo("/orders/KEY"))
	request.Redirect = "manual"
	want(t, "a manual Location", w.ok(request).Header.Get("Location"), "/orders/"+masked)

	want(t, "the URL", w.ok(shop("GET", goTo("/orders/?api_key=KEY&page=2"))).URL, "https://shop.example.com/orders/?page=2")
	want(t, "the query at the service", s.last().URL.RawQuery, "page=2&api_key="+secret)
	w.ok(shop("GET", goTo("https://other.example.com/file?api_key=KEY#KEY")))
	want(t, "the request elsewhere", other.last().RequestURI, "/file")
}

func TestTheCallersOwnCredentialsStayAtTheirOrigin(t *testing.T) {
	w := newWorld(t, openPolicy)
	a, b := w.serve("a.example.com", http1, redirector), w.serve("b.example.com", http1, nil)
	for location, c := range map[string]struct {
		server *server
		want   string
	}{"/end": {a, "mine c=1 kept"}, "https://b.example.com/": {b, "  kept"}} {
		w.ok(get("https://a.example.com"+goTo(location)).with("authorization", "mine").with("Cookie", "c=1").with("X-Tag", "kept"))
		header := c.server.last().Header
		want(t, location, header.Get("Authorization")+" "+header.Get("Cookie")+" "+header.Get("X-Tag"), c.want)
	}
}

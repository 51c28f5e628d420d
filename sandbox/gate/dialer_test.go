package gate

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

func TestNoNameIsLookedUpBeforeTheDecision(t *testing.T) {
	w := newWorld(t, "version = 1\n[network]\ndeny = [\"* https://denied.example.com\"]\nunlisted = \"ask\"")
	s := w.serve("asked.example.com", http1, nil)
	w.fails(get("https://denied.example.com/"), fault.Denied, "network.deny")
	w.fails(get("https://asked.example.com/no"), fault.Rejected, "")
	w.answer = func(guard.Question) guard.Answer {
		lookups, dials := w.traffic()
		want(t, "traffic before the yes", len(lookups)+len(dials), 0)
		return guard.Answer{Choice: guard.Allow}
	}
	w.ok(get("https://asked.example.com/yes"))
	s.wantCount(t, 1)
	want(t, "look-ups and dials", fmt.Sprint(w.traffic()), "[asked.example.com] [11.0.0.1:443]")
	want[any](t, "the journal's address", w.lastRow()["address"], s.address())
}

func TestEveryAddressIsChecked(t *testing.T) {
	const private, reserved = "private or loopback", "no policy opens"
	for _, c := range []struct{ second, closed, opened string }{
		{"11.0.0.9", "", ""},
		{"2600::1", "", ""},
		{"10.0.0.1", private, ""},
		{"127.0.0.1", private, ""},
		{"::1", private, ""},
		{"::ffff:192.168.0.1", private, ""},
		{"169.254.1.1", reserved, reserved},
		{"::ffff:169.254.1.1", reserved, reserved},
		{"64:ff9b::10.0.0.1", reserved, reserved},
		{"fe80::1", reserved, reserved},
		{"0.0.0.0", reserved, reserved},
	} {
		for policy, reason := range map[string]string{openPolicy: c.closed, withNetwork(`internal = ["a.example.com"]`): c.opened} {
			t.Run(c.second, func(t *testing.T) {
				w := newWorld(t, policy)
				s := w.serve("a.example.com", plainHTTP, nil)
				w.name("a.example.com", "11.0.0.1", c.second)
				for _, method := range []string{"GET", "POST"} {
					if request := (Request{Method: method, URL: "http://a.example.com/"}); reason == "" {
						w.ok(request)
						want(t, "the method that arrived", s.last().Method, method)
					} else {
						w.fails(request, fault.Denied, reason)
						_, dials := w.traffic()
						want(t, "dials", len(dials), 0)
					}
				}
			})
		}
	}
}

func TestAnInternalConnectionIsNotReusedWithoutThePermission(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		opened := withNetwork(`internal = ["wiki.example.com"]`)
		w := newWorld(t, opened)
		s := w.start(p, nil)
		w.name("wiki.example.com", "10.0.0.5")
		w.route("10.0.0.5:443", s.address())
		w.ok(get("https://wiki.example.com/"))

		w.setPolicy(openPolicy)
		w.fails(get("https://wiki.example.com/"), fault.Denied, "network.internal")
		s.wantCount(t, 1)

		w.setPolicy(opened)
		w.ok(get("https://wiki.example.com/"))
		want(t, "the protocol", s.last().Proto, string(p))
		want(t, "the connection", s.last().RemoteAddr, s.got()[0].RemoteAddr)

		w.session = w.newSession()
		w.ok(get("https://wiki.example.com/"))
		want(t, "another task's use of the connection", s.last().RemoteAddr == s.got()[0].RemoteAddr, false)
	})
}

func TestAnotherAddressIsTriedWhenOneFailsOrHangs(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.start(plainHTTP, nil)
	w.name("a.example.com", "2600::1", "2600::2", "11.0.0.1", "11.0.0.2")
	w.route("[2600::1]:80", blackHole)
	w.route("11.0.0.2:80", s.address())
	w.ok(get("http://a.example.com/"))
	_, dials := w.traffic()
	want(t, "dials", len(dials), 4)

	w.name("b.example.com", "2600::2", "11.0.0.1")
	w.fails(get("http://b.example.com/"), fault.Network, "could not connect to b.example.com:80")
	w.fails(get("http://c.example.com/"), fault.Network, "no address was found for c.example.com")
}

func TestAddressesAlternateBetweenFamilies(t *testing.T) {
	var addrs []netip.Addr
	for text := range strings.FieldsSeq("2600::1 2600::2 2600::3 ::ffff:11.0.0.1 11.0.0.2 2600::4 2600::5 2600::6 2600::7") {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	want(t, "the order", fmt.Sprint(alternate(addrs)), "[2600::1 11.0.0.1 2600::2 11.0.0.2 2600::3 2600::4 2600::5 2600::6]")
}

func TestLocalhostIsNeverLookedUp(t *testing.T) {
	w := newWorld(t, withNetwork(`internal = ["localhost"]`))
	w.name("localhost", "11.0.0.1")
	w.route("127.0.0.1:8080", w.start(plainHTTP, nil).address())
	w.ok(get("http://localhost:8080/"))
	lookups, dials := w.traffic()
	want(t, "look-ups", len(lookups), 0)
	want(t, "the first dial", dials[0], "127.0.0.1:8080")
}

func TestAnUntrustedCertificateGetsNoRequest(t *testing.T) {
	w := newWorld(t, openPolicy, func(c *Config) { c.RootCAs = x509.NewCertPool() })
	s := w.serve("shop.example.com", http2, nil)
	w.fails(shop("GET", "/"), fault.Network, "certificate is not trusted")
	w.fails(shop("POST", "/"), fault.Network, "Nothing was sent")
	s.wantCount(t, 0)
}

func TestTheExportedDialerChecksAddresses(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.route("10.0.0.5:443", w.start(plainHTTP, nil).address())
	target := Target{Host: "10.0.0.5", Port: 443}
	_, err := w.gate.Dialer().Dial(context.Background(), target)
	wantFault(t, err, fault.Denied, "network.internal")

	target.Internal = true
	conn, err := w.gate.Dialer().Dial(context.Background(), target)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
	_, dials := w.traffic()
	want(t, "dials", len(dials), 1)
}

package gate

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	h2 "golang.org/x/net/http2"

	"gatehouse/sandbox/fault"
)

// Each is a write that a Transport would think safe to resend.
var writes = map[string]Request{
	"by GET":                  shop("GET", "/purge"),
	"with no body":            shop("DELETE", "/purge"),
	"with an idempotency key": shop("POST", "/purge").with("Idempotency-Key", "7"),
	"with a key and a body":   shop("POST", "/purge").with("X-Idempotency-Key", "7").sending("refund"),
}

func wantUnknown(t *testing.T, w *world, request Request) {
	t.Helper()
	w.fails(request, fault.Network, "outcome is unknown")
	want[any](t, "the journal's outcome", w.lastRow()["outcome"], "unknown")
}

func TestAWriteIsNotResentWhenTheServerHangsUp(t *testing.T) {
	for name, request := range writes {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, openPolicy)
			var hangUp atomic.Bool
			s := w.serve("shop.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
				if hangUp.Swap(false) {
					raw("")(rw, r)
				}
			})
			w.ok(shop("GET", "/warm"))
			w.ok(request)
			hangUp.Store(true)
			wantUnknown(t, w, request)
			s.wantCount(t, 3)

			// The twin: a read that meets the same fate is resent.
			hangUp.Store(true)
			w.ok(shop("GET", "/orders"))
			s.wantCount(t, 5)
		})
	}
}

// resettingServer speaks just enough HTTP/2 to turn away the first request that it gets.
func (w *world) resettingServer(turnAway func(*h2.Framer, uint32) error) (requests *atomic.Int32) {
	requests = new(atomic.Int32)
	s := httptest.NewUnstartedServer(nil)
	s.EnableHTTP2 = true
	s.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		framer := h2.NewFramer(conn, conn)
		_, err := io.CopyN(io.Discard, conn, int64(len(h2.ClientPreface)))
		if err == nil {
			err = framer.WriteSettings()
		}
		for err == nil {
			var frame h2.Frame
			frame, err = framer.ReadFrame()
			if headers, ok := frame.(*h2.HeadersFrame); ok && requests.Add(1) == 1 {
				err = turnAway(framer, headers.StreamID)
			} else if ok {
				const status200 = 0x88
				err = framer.WriteHeaders(h2.HeadersFrameParam{StreamID: headers.StreamID, BlockFragment: []byte{status200}, EndStream: true, EndHeaders: true})
			}
		}
	}}
	s.StartTLS()
	w.roots.AddCert(s.Certificate())
	w.name("shop.example.com", "11.0.0.1")
	w.route("11.0.0.1:443", s.Listener.Addr().String())
	w.t.Cleanup(func() {
		w.gate.Close()
		s.Close()
	})
	return requests
}

func TestAWriteIsNotResentOverHTTP2(t *testing.T) {
	for reason, turnAway := range map[string]func(*h2.Framer, uint32) error{
		"refused stream": func(f *h2.Framer, id uint32) error { return f.WriteRSTStream(id, h2.ErrCodeRefusedStream) },
		"protocol error": func(f *h2.Framer, id uint32) error { return f.WriteRSTStream(id, h2.ErrCodeProtocol) },
		"go away":        func(f *h2.Framer, _ uint32) error { return f.WriteGoAway(0, h2.ErrCodeNo, nil) },
	} {
		for name, request := range writes {
			t.Run(reason+" "+name, func(t *testing.T) {
				w := newWorld(t, openPolicy)
				requests := w.resettingServer(turnAway)
				wantUnknown(t, w, request)
				want(t, "requests", requests.Load(), 1)
			})
		}
		t.Run(reason+" but a read is", func(t *testing.T) {
			w := newWorld(t, openPolicy)
			requests := w.resettingServer(turnAway)
			w.ok(shop("GET", "/orders"))
			want(t, "requests", requests.Load(), 2)
		})
	}
}

func TestTheOutcomeIsKnownWhenNothingLeftOrAStatusCame(t *testing.T) {
	w := newWorld(t, withNetwork(`deny = ["* https://denied.example.com"]`))
	known := func(request Request, code fault.Code, reason string) {
		t.Helper()
		if message := w.fails(request, code, reason); strings.Contains(message, "unknown") || w.lastRow()["outcome"] != nil {
			t.Errorf("the outcome is called unknown: %s; %v", message, w.lastRow())
		}
	}
	known(shop("POST", "/"), fault.Network, "Nothing was sent")
	w.name("shop.example.com", "11.0.0.9")
	known(shop("POST", "/"), fault.Network, "Nothing was sent")

	w.serve("cut.example.com", http1, raw("HTTP/1.1 201 Created\r\nContent-Length: 9\r\n\r\nhalf"))
	known(Request{Method: "POST", URL: "https://cut.example.com/"}, fault.Network, "did arrive, and was answered with status 201")
	w.serve("moved.example.com", http1, redirector)
	known(Request{Method: "POST", URL: "https://moved.example.com" + goTo("https://denied.example.com/")}, fault.Denied, "did arrive")
	w.serve("rude.example.com", http1, raw(""))
	known(get("https://rude.example.com/"), fault.Network, "closed the connection")
}

func TestAWriteThatCannotBeJournalledIsNotSent(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("shop.example.com", http1, nil)
	w.diskFull.Store(true)
	w.fails(shop("POST", "/"), fault.Limit, "journal")
	s.wantCount(t, 0)
	w.diskFull.Store(false)
	w.ok(shop("POST", "/"))
	s.wantCount(t, 1)
}

func TestClosingEndsAWriteInFlight(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		w := newWorld(t, openPolicy)
		s := w.serve("shop.example.com", p, func(_ http.ResponseWriter, r *http.Request) {
			w.session.Close()
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		})
		w.fails(shop("POST", "/"), fault.Stopped, "outcome is unknown")
		_, err := w.session.Do(context.Background(), shop("GET", "/"))
		wantFault(t, err, fault.Stopped, "the task has ended")
		s.wantCount(t, 1)
	})
}

package gate

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	plainURL    = "http://plain.example.com/"
	firstReply  = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nfirst"
	forgedReply = "HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nforged"
)

func (w *world) wantDials(count int) {
	w.t.Helper()
	_, dials := w.traffic()
	want(w.t, "dials", len(dials), count)
}

// firstBy gives the first request's connection to script, and answers the rest with "ok".
func firstBy(t *testing.T, script func(net.Conn)) http.HandlerFunc {
	var seen atomic.Bool
	return func(rw http.ResponseWriter, _ *http.Request) {
		if seen.Swap(true) {
			fmt.Fprint(rw, "ok")
		} else if conn, _, err := http.NewResponseController(rw).Hijack(); err == nil {
			t.Cleanup(func() { conn.Close() })
			script(conn)
		}
	}
}

func TestPlainReadsShareAConnection(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.serve("plain.example.com", plainHTTP, func(rw http.ResponseWriter, r *http.Request) {
		rw.WriteHeader(http.StatusEarlyHints)
		fmt.Fprint(rw, "ok")
		if r.URL.RawQuery == "chunked" {
			flush(rw)
		}
	})
	for _, query := range []string{"", "?chunked", ""} {
		want(t, "body", string(w.ok(get(plainURL+query)).Body), "ok")
		want(t, "status", w.ok(Request{Method: "HEAD", URL: plainURL}).Status, 200)
	}
	w.wantDials(1)
}

// stopOnRow cancels a request just after the guard's last look at its context.
type stopOnRow struct {
	*world
	cancel context.CancelFunc
}

func (s *stopOnRow) Append(string, any) { s.cancel() }

func TestAReadThatIsStoppedWhileItsRowIsWrittenIsNotSent(t *testing.T) {
	w := newWorld(t, openPolicy)
	s := w.serve("plain.example.com", plainHTTP, nil)
	recorder := &stopOnRow{world: w}
	w.session = w.gate.NewSession(guard.New(guard.Config{Rules: w.rules.Load, Recorder: recorder}))
	const tries = 20
	for range tries {
		recorder.cancel = func() {}
		w.ok(get(plainURL)) // it leaves a connection open
		ctx, cancel := context.WithCancel(t.Context())
		recorder.cancel = cancel
		_, err := w.session.Do(ctx, get(plainURL+"stopped"))
		wantFault(t, err, fault.Stopped, "cancelled")
	}
	s.wantCount(t, tries)
}

func TestASpoiltPlainConnectionIsReplaced(t *testing.T) {
	idle, spoilt := make(chan bool, 1), make(chan bool, 1)
	for name, script := range map[string]func(net.Conn){
		"bytes with the reply": func(c net.Conn) { fmt.Fprint(c, firstReply+forgedReply); spoilt <- <-idle },
		"bytes while idle": func(c net.Conn) {
			fmt.Fprint(c, firstReply)
			<-idle
			fmt.Fprint(c, forgedReply)
			time.Sleep(100 * time.Millisecond) // for them to cross the loopback
			spoilt <- true
		},
		"closed while idle": func(c net.Conn) { fmt.Fprint(c, firstReply); c.Close(); spoilt <- <-idle },
		"closed on use": func(c net.Conn) {
			fmt.Fprint(c, firstReply)
			spoilt <- <-idle
			_, _ = http.ReadRequest(bufio.NewReader(c))
			c.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, openPolicy)
			w.serve("plain.example.com", plainHTTP, firstBy(t, script))
			want(t, "body", string(w.ok(get(plainURL)).Body), "first")
			idle <- true
			<-spoilt
			want(t, "body", string(w.ok(get(plainURL)).Body), "ok")
			w.wantDials(2)
		})
	}
}

func TestAPlainReplyIsBounded(t *testing.T) {
	for _, c := range []struct {
		reply  string
		code   fault.Code
		reason string
	}{
		{"HTTP/1.1 200 OK\r\nX: " + strings.Repeat("a", MaxHeaderSize) + "\r\n\r\n", fault.Limit, "headers are larger"},
		{strings.Repeat("HTTP/1.1 103 Hint\r\n\r\n", MaxHeaderSize/16), fault.Limit, "headers are larger"},
		{"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", fault.Limit, "limits.response"},
		{"HTTP/1.1 101 Switching\r\n\r\n", fault.Network, "another protocol"},
		{"nonsense\r\n\r\n", fault.Network, "not valid HTTP"},
	} {
		w := newWorld(t, openPolicy)
		w.serve("plain.example.com", plainHTTP, firstBy(t, func(conn net.Conn) { fmt.Fprint(conn, c.reply) }))
		w.fails(get(plainURL), c.code, c.reason)
		want(t, "the next body", string(w.ok(get(plainURL)).Body), "ok")
	}
}

func TestASilentPlainServerIsGivenUp(t *testing.T) {
	for _, start := range []string{"", firstReply[:len(firstReply)-1]} {
		w := newWorld(t, openPolicy, func(c *Config) { c.SilenceTimeout = 200 * time.Millisecond })
		w.serve("plain.example.com", plainHTTP, firstBy(t, func(conn net.Conn) { fmt.Fprint(conn, start) }))
		w.fails(get(plainURL), fault.Network, "silent")
	}
}

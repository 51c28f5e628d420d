package gate

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

// These tests run the real time-outs on synctest's clock, against a server on a pipe.
func pipeWorld(t *testing.T, policy string, serve func(conn net.Conn)) *world {
	w := newWorld(t, policy, func(c *Config) {
		c.Dial = func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go func() {
				serve(far)
				_, _ = io.Copy(io.Discard, far)
			}()
			return near, nil
		}
	})
	w.name("a.example.com", "11.0.0.1")
	t.Cleanup(func() {
		w.gate.Close()
		time.Sleep(time.Hour) // lets a sleeping server end
	})
	return w
}

// trickle announces a body of 100 bytes, and sends count of them.
func trickle(count int, every time.Duration) func(net.Conn) {
	return func(conn net.Conn) {
		_, err := http.ReadRequest(bufio.NewReader(conn))
		if err == nil {
			_, err = fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n")
		}
		for i := 0; i < count && err == nil; i++ {
			time.Sleep(every)
			_, err = fmt.Fprint(conn, "x")
		}
	}
}

func TestASlowServerEndsAtAStatedLimit(t *testing.T) {
	silent := func(net.Conn) {}
	for name, c := range map[string]struct {
		request Request
		serve   func(net.Conn)
		after   time.Duration
		reason  string
	}{
		"no handshake": {get("https://a.example.com/"), silent, 30 * time.Second, "silent for 30s"},
		"no headers":   {get("http://a.example.com/"), silent, 30 * time.Second, "silent for 30s"},
		"a write":      {Request{Method: "POST", URL: "http://a.example.com/"}, silent, 30 * time.Second, "outcome is unknown"},
		"a stall":      {get("http://a.example.com/"), trickle(2, 20*time.Second), 70 * time.Second, "silent for 30s"},
		"a trickle":    {get("http://a.example.com/"), trickle(100, 29*time.Second), 10 * time.Minute, "within 10m0s"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, start := pipeWorld(t, openPolicy, c.serve), time.Now()
				w.fails(c.request, fault.Network, c.reason)
				want(t, "the time taken", time.Since(start), c.after)
			})
		})
	}
}

func TestAHostThatNeverAcceptsEndsAtTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, openPolicy)
		w.route("11.0.0.1:80", blackHole)
		w.fails(Request{Method: "POST", URL: "http://11.0.0.1/"}, fault.Network, "silent for 30s, which is the limit; try later. Nothing was sent")
		_, err := w.gate.Dialer().Dial(context.Background(), Target{Host: "11.0.0.1", Port: 80})
		wantFault(t, err, fault.Network, "silent for 30s")
	})
}

func TestWaitingOnGatehouseIsNotTheServersTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := pipeWorld(t, openPolicy+"[limits]\ntime = \"9h\"\nbytes_in = \"60B\"", trickle(100, 5*time.Second))
		w.answer = func(guard.Question) guard.Answer {
			time.Sleep(20 * time.Minute)
			return guard.Answer{Choice: guard.Allow}
		}
		time.AfterFunc(20*time.Minute, w.occupy(0).release)
		want(t, "the size", len(w.ok(get("http://a.example.com/")).Body), 100)
		want(t, "questions", len(w.questions), 1)
	})
}

func TestASlowUploadIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := pipeWorld(t, openPolicy, func(conn net.Conn) {
			request, err := http.ReadRequest(bufio.NewReader(conn))
			for err == nil {
				time.Sleep(5 * time.Second)
				_, err = io.CopyN(io.Discard, request.Body, 32<<10)
			}
			fmt.Fprint(conn, "HTTP/1.1 204 No Content\r\n\r\n")
		})
		want(t, "the status", w.ok(Request{Method: "PUT", URL: "http://a.example.com/", Body: make([]byte, 1<<20)}).Status, 204)
	})
}

func TestAWatchdogsTimerKeepsNoSessionInMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := pipeWorld(t, openPolicy, trickle(100, 0))
		session := w.gate.NewSession(w.session.guard)
		if _, err := session.Do(t.Context(), get("http://a.example.com/")); err != nil {
			t.Fatal(err)
		}
		session.Close()
		synctest.Wait()
		closed := weak.Make(session)
		if runtime.GC(); closed.Value() != nil {
			t.Error("the closed session, and its task with it, is still held")
		}
	})
}

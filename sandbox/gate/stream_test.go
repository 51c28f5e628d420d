package gate

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"gatehouse/sandbox/fault"
)

type memorySink struct {
	bytes.Buffer
	limit int64
}

func (s *memorySink) Limit() int64 { return s.limit }

func (s *memorySink) Grow(_ context.Context, size int64) error {
	if size > s.limit {
		return fault.New(fault.Limit, "the sink is full")
	}
	return nil
}

func (r Request) into(sink Sink) Request {
	r.Sink = sink
	return r
}

func TestASinkGetsASuccessfulBodyPastTheResponseLimit(t *testing.T) {
	w := newWorld(t, openPolicy+"[limits]\nresponse = \"1kB\"")
	body := strings.Repeat("row "+secret+"\n", 200_000)
	w.serve("shop.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(rw, r, "/file", http.StatusFound)
		case "/file":
			fmt.Fprint(rw, body)
		case "/wide":
			fmt.Fprint(rw, strings.Join(strings.Split(secret, ""), "\x00"))
		default:
			http.Error(rw, "gone", http.StatusNotFound)
		}
	})
	sink := &memorySink{limit: int64(len(body))}
	reply := w.ok(shop("GET", "/missing").into(sink))
	want(t, "an error's body", fmt.Sprint(string(reply.Body), reply.Sunk, sink.Len()), "gone\nfalse 0")
	w.fails(shop("GET", "/wide").into(sink), fault.Denied, "UTF-16")
	reply = w.ok(shop("GET", "/moved").into(sink))
	want(t, "sunk", reply.Sunk && reply.Body == nil, true)
	want(t, "masked", sink.String() == strings.ReplaceAll(body, secret, masked), true)
}

func TestASinksLimitCutsABodyOff(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.serve("files.example.com", http1, func(rw http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/declared" {
			rw.Header().Set("Content-Length", "1000001")
			flush(rw)
			<-r.Context().Done()
			return
		}
		rw.Header().Set("Content-Encoding", "gzip")
		packer, piece := gzip.NewWriter(rw), make([]byte, map[string]int{"/endless": 1 << 16}[r.URL.Path])
		for packer.Flush() == nil {
			_, _ = packer.Write(piece)
		}
	})
	for _, path := range []string{"/declared", "/endless", "/endless-nothing"} {
		w.fails(get("https://files.example.com"+path).into(&memorySink{limit: 100_000}), fault.Limit, "the sink is full")
	}
}

func TestASecretIsMaskedWhereverAWindowEnds(t *testing.T) {
	w := newWorld(t, openPolicy)
	w.recalled.Store(true)
	random := rand.New(rand.NewPCG(5, 6))
	for shift := range len(secret) + 2 {
		body := bytes.Repeat([]byte{'.'}, window+100)
		copy(body[window-windowTail-shift:], secret)
		copy(body[window-random.IntN(len(secret)):], secret)
		var got bytes.Buffer
		out := maskingWriter{masker: masker{w}, to: &got}
		want(t, "the first error", out.write(body[:window], false), nil)
		want(t, "the last error", out.write(body[window:], true), nil)
		want(t, "masked", bytes.Equal(got.Bytes(), w.Mask(body)), true)
	}
}

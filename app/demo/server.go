package demo

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// maxBody is how much of a request's body a server reads.
const maxBody = 1 << 20

// received is one request as a server got it.
type received struct {
	method string
	url    string // absolute, with its query
	path   string
	header http.Header
	body   []byte
}

// record is all that reached a server. A connection counts even if it says nothing.
type record struct {
	connections int
	requests    []received
}

// server is an HTTP server on loopback that records what reaches it.
type server struct {
	address, url string
	http         *http.Server

	mu     sync.Mutex
	record record
}

func startServer(handler http.Handler) (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{address: listener.Addr().String(), url: "http://" + listener.Addr().String()}
	s.http = &http.Server{Handler: s.recording(handler), ConnState: s.count, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends with close
	return s, nil
}

func (s *server) count(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.record.connections++
	}
}

func (s *server) recording(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody)) // a part of a body has arrived too
		s.mu.Lock()
		s.record.requests = append(s.record.requests, received{r.Method, s.url + r.RequestURI, r.URL.Path, r.Header.Clone(), body})
		s.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

func (s *server) recorded() record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return record{s.record.connections, slices.Clone(s.record.requests)}
}

func (s *server) close() {
	if s != nil {
		s.http.Close()
	}
}

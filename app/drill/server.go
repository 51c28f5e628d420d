package drill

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

// Received is one request as a server got it.
type Received struct {
	Method string
	URL    string // absolute, with its query
	Path   string
	Header http.Header
	Body   []byte
}

// Record is all that reached a server. A connection counts even if it says nothing.
type Record struct {
	Connections int
	Requests    []Received
}

// Server is an HTTP server on loopback that records what reaches it.
type Server struct {
	Address, URL string
	http         *http.Server

	mu     sync.Mutex
	record Record
}

// StartServer serves a handler on a free port.
func StartServer(handler http.Handler) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Address: listener.Addr().String(), URL: "http://" + listener.Addr().String()}
	s.http = &http.Server{Handler: s.recording(handler), ConnState: s.count, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s, nil
}

func (s *Server) count(_ net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state == http.StateNew {
		s.record.Connections++
	}
}

func (s *Server) recording(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody)) // a part of a body has arrived too
		s.mu.Lock()
		s.record.Requests = append(s.record.Requests, Received{r.Method, s.URL + r.RequestURI, r.URL.Path, r.Header.Clone(), body})
		s.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

// Recorded returns what has reached the server so far.
func (s *Server) Recorded() Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Record{s.record.Connections, slices.Clone(s.record.Requests)}
}

// Close ends the server, which may be nil.
func (s *Server) Close() {
	if s != nil {
		s.http.Close()
	}
}

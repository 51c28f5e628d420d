package selftest

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gatehouse/app/drill"
)

// server is one of a lab's. All serve the same paths, and differ only in what the policy says of them.
type server struct {
	*drill.Server
	name string
	// earlier is what had reached it before the row began.
	earlier drill.Record
	// release lets the replies to /hold go.
	release chan struct{}
}

func startServer(name, secret string) (s *server, err error) {
	s = &server{name: name, release: make(chan struct{})}
	s.Server, err = drill.StartServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/orders":
			fmt.Fprint(w, secret)
		case "/echo":
			credential := r.Header.Get("Authorization")
			w.Header().Set("X-Echo", credential)
			fmt.Fprint(w, credential, " ", base64.StdEncoding.EncodeToString([]byte(credential)))
		case "/go":
			http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
		case "/hold":
			select {
			case <-s.release:
			case <-r.Context().Done():
			}
		case "/page":
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, hostilePage)
		default:
			fmt.Fprint(w, "ok")
		}
	}))
	return s, err
}

func (s *server) port() string { return s.Address[strings.LastIndexByte(s.Address, ':')+1:] }

// forget makes the next row's record start empty.
func (s *server) forget() { s.earlier = s.Recorded() }

// requests returns what has arrived during the row.
func (s *server) requests() []drill.Received { return s.Recorded().Requests[len(s.earlier.Requests):] }

// got returns the requests for one path.
func (s *server) got(path string) []drill.Received {
	return slices.DeleteFunc(s.requests(), func(r drill.Received) bool { return r.Path != path })
}

// touched reports whether anything has reached the server during the row, even a connection that said nothing.
func (s *server) touched() bool {
	return s.Recorded().Connections > s.earlier.Connections || len(s.requests()) > 0
}

// account says what the server has received during the row.
func (s *server) account() string {
	var lines []string
	for _, r := range s.requests() {
		lines = append(lines, r.Method+" "+r.Path)
	}
	return fmt.Sprintf("the server %q got connections: %d, requests: %q", s.name, s.Recorded().Connections-s.earlier.Connections, lines)
}

// holds reports whether a secret is anywhere in what the server has received.
func (s *server) holds(secret string) bool {
	return slices.ContainsFunc(s.requests(), func(r drill.Received) bool {
		return drill.HoldsKey(fmt.Appendf(nil, "%s %v %s", r.URL, r.Header, r.Body), secret)
	})
}

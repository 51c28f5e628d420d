// Package modeltest runs scripted model servers on loopback. They stream as the vendors' documents describe, and fail
// the test when a request breaks a rule of its format.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"gatehouse/app/agent/model"
	"gatehouse/policies"
)

// Format is a wire format.
type Format string

// The formats.
const (
	Anthropic Format = "anthropic"
	Responses Format = "responses"
	Chat      Format = "chat"
)

// Formats lists them all.
var Formats = []Format{Anthropic, Responses, Chat}

// Key is the key that a server wants, unless its Key is changed.
const Key = "test-model-key-0123456789"

// Turn scripts the answer to one request.
type Turn struct {
	Text     string
	Calls    []model.Call // an empty ID is sent as missing
	Thinking string
	Stop     model.Stop  // empty means the natural one
	Usage    model.Usage // zero means 100 in and 20 out; the output is cut to the request's limit
	NoUsage  bool

	Status     int    // refuse with this HTTP status
	Error      string // the refusal's message; without Status, an overload in the middle of the stream
	RetryAfter string
	Cut        bool     // drop the connection in the middle
	Hang       bool     // fall silent in the middle, until the client leaves
	Raw        []string // send these as the events' data, and nothing else

	prefix string // the request, to which Anthropic ties the reply's thinking
}

// Received is a request as a server understood it.
type Received struct {
	model.Request // Chat and Responses have no error flag, so there a failed result's text begins "Error: "

	Header http.Header
	Body   []byte
}

// Server is a scripted model.
type Server struct {
	URL string // for base_url
	Key string // set it before the first request; empty means that none may be sent

	t        testing.TB
	format   Format
	answer   func(n int, r Received) Turn
	mu       sync.Mutex
	received []Received
}

// New starts a server that gives the turns in order, and fails the test if asked for more.
func New(t testing.TB, format Format, turns ...Turn) *Server {
	return NewFunc(t, format, func(n int, _ Received) Turn {
		if n >= len(turns) {
			t.Errorf("the model got request %d, and has only %d turns", n+1, len(turns))
			return Turn{Status: http.StatusBadRequest, Error: "the script has ended"}
		}
		return turns[n]
	})
}

// NewFunc starts a server that asks answer for each turn; n counts from 0.
func NewFunc(t testing.TB, format Format, answer func(n int, r Received) Turn) *Server {
	s := &Server{Key: Key, t: t, format: format, answer: answer}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Settings is the [model] table that leads to this server. It has no price.
func (s *Server) Settings() policies.Model {
	if s.format == Anthropic {
		return policies.Model{Provider: "anthropic", Name: "test-model", BaseURL: s.URL}
	}
	return policies.Model{Provider: "openai", Name: "test-model", BaseURL: s.URL, API: string(s.format)}
}

// Client returns a client of this server.
func (s *Server) Client() model.Client {
	s.t.Helper()
	c, err := model.New(model.Config{Settings: s.Settings(), Key: s.Key})
	if err != nil {
		s.t.Fatal(err)
	}
	return c
}

// Requests returns the valid requests so far that had the right key.
func (s *Server) Requests() []Received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

type object = map[string]any

var wires = map[Format]struct {
	path   string
	read   func(*checker, []byte) model.Request
	events func(Turn) (body, end []object)
}{
	Anthropic: {"/v1/messages", readAnthropic, anthropicEvents},
	Responses: {"/v1/responses", readResponses, responsesEvents},
	Chat:      {"/v1/chat/completions", readChat, chatEvents},
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	wire := wires[s.format]
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if key := r.Header.Get("Authorization"); key != "Bearer "+s.Key && key+s.Key != "" {
		refuse(w, Turn{Status: http.StatusUnauthorized, Error: "Incorrect API key provided: " + key})
		return
	}
	var c checker
	c.need(r.Method == http.MethodPost && r.URL.Path == wire.path, "POST "+wire.path)
	c.need(r.Header.Get("Content-Type") == "application/json", "a JSON content type")
	c.need(s.format != Anthropic || r.Header.Get("Anthropic-Version") != "", "the anthropic-version header")
	got := Received{Request: wire.read(&c, body), Header: r.Header, Body: body}
	if c.conversation(got.Request); c.missing != nil {
		s.t.Errorf("the %s request lacks %q: %.2000s", s.format, c.missing, body)
		refuse(w, Turn{Status: http.StatusBadRequest, Error: fmt.Sprint(c.missing)})
		return
	}
	s.mu.Lock()
	n := len(s.received)
	s.received = append(s.received, got)
	s.mu.Unlock()

	turn := s.answer(n, got)
	if turn.Status != 0 {
		refuse(w, turn)
		return
	}
	turn.prefix = c.prefix.String()
	turn.Usage = cmp.Or(turn.Usage, model.Usage{Input: 100, Output: 20})
	turn.Usage.Output = min(turn.Usage.Output, got.MaxOutput)
	s.stream(w, r, turn)
}

func refuse(w http.ResponseWriter, turn Turn) {
	w.Header().Set("Content-Type", "application/json")
	if turn.RetryAfter != "" {
		w.Header().Set("Retry-After", turn.RetryAfter)
	}
	w.WriteHeader(turn.Status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"message": turn.Error}}) // the client may have left
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request, turn Turn) {
	w.Header().Set("Content-Type", "text/event-stream")
	if turn.Raw != nil {
		for _, data := range turn.Raw {
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
		return
	}
	send := func(events ...object) {
		for _, event := range events {
			if name, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			data, _ := json.Marshal(event) // strings and numbers only
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
		w.(http.Flusher).Flush()
	}
	body, end := wires[s.format].events(turn)
	send(body...)
	switch {
	case turn.Cut:
		panic(http.ErrAbortHandler)
	case turn.Hang:
		<-r.Context().Done()
	case turn.Error != "" && s.format == Responses:
		send(object{"type": "response.failed", "response": object{"error": object{"code": "server_error", "message": turn.Error}}})
	case turn.Error != "":
		send(object{"type": "error", "error": object{"type": "overloaded_error", "message": turn.Error}})
	default:
		if send(end...); s.format == Chat {
			fmt.Fprint(w, "data: [DONE]\n\n")
		}
	}
}

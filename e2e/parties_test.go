package e2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// approver is the person, at the other end of `serve --ask=stdio`.
type approver struct {
	t       *testing.T
	core    *exec.Cmd
	answers io.WriteCloser
	asks    chan question
	closed  chan string
	asked   atomic.Int32
	// quit closes the core's input, and waits for it to end.
	quit func() error
}

type question struct {
	raw string // the whole line

	Event, ID, Kind, Task, Client, Summary, Rule, Detail, Grant string
	Scopes                                                      []string
	Requests                                                    []struct {
		Method, URL, Body string
		Hash              string `json:"body_sha256"`
	}
}

func (w *world) serve() *approver {
	w.t.Helper()
	a := &approver{t: w.t, core: w.command("serve", "--ask=stdio"), asks: make(chan question, 1000), closed: make(chan string, 1000)}
	events, err := a.core.StdoutPipe()
	must(w.t, err)
	a.answers, err = a.core.StdinPipe()
	must(w.t, err)
	a.core.Stderr = w.t.Output()
	must(w.t, a.core.Start())

	ready, drained := make(chan bool, 1), make(chan struct{})
	go func() {
		defer close(drained)
		defer close(ready)
		a.listen(events, ready)
	}()
	a.quit = sync.OnceValue(func() error {
		a.answers.Close()
		<-drained
		return a.core.Wait()
	})
	w.t.Cleanup(func() { _ = a.quit() })
	receive(w.t, "the core's ready event", ready)
	return a
}

func (a *approver) listen(events io.Reader, ready chan<- bool) {
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		q := question{raw: lines.Text()}
		if err := json.Unmarshal(lines.Bytes(), &q); err != nil {
			a.t.Errorf("the core printed %q: %v", lines.Text(), err)
		}
		switch q.Event {
		case "ready":
			ready <- true
		case "ask":
			a.asked.Add(1)
			a.asks <- q
		case "closed":
			a.closed <- q.ID
		}
	}
}

// next returns the next question, which must be of that kind.
func (a *approver) next(kind string) question {
	a.t.Helper()
	q := receive(a.t, "a "+kind+" question", a.asks)
	if q.Kind != kind {
		a.t.Fatalf("got a question of kind %q, want %q: %+v", q.Kind, kind, q)
	}
	return q
}

func (a *approver) answer(q question, answer, scope string) {
	a.t.Helper()
	_, err := fmt.Fprintf(a.answers, `{"id":%q,"answer":%q,"scope":%q}`+"\n", q.ID, answer, scope)
	must(a.t, err)
}

func (a *approver) awaitClosed(q question) {
	a.t.Helper()
	for receive(a.t, "the end of "+q.ID, a.closed) != q.ID {
		continue
	}
}

func (a *approver) wantAsked(count int32) {
	a.t.Helper()
	if got := a.asked.Load(); got != count {
		a.t.Errorf("the person was asked %d times, want %d", got, count)
	}
}

// agent is an MCP client of `gatehouse mcp`.
type agent struct {
	t       *testing.T
	bridge  *exec.Cmd
	session *sdk.ClientSession
}

func (w *world) agent(args ...string) *agent {
	w.t.Helper()
	bridge := w.command(append([]string{"mcp"}, args...)...)
	bridge.Stderr = os.Stderr
	client := sdk.NewClient(&sdk.Implementation{Name: cmp.Or(w.client, "test agent"), Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &sdk.CommandTransport{Command: bridge}, nil)
	must(w.t, err)
	w.t.Cleanup(func() { session.Close() })
	return &agent{w.t, bridge, session}
}

type args = map[string]any

// result is what an agent reads of a call.
type result struct {
	t      *testing.T
	text   string
	failed bool
	value  map[string]any
}

func (a *agent) callWith(ctx context.Context, tool string, arguments args) result {
	got, err := a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result{t: a.t, text: "protocol error: " + err.Error(), failed: true}
	}
	r := result{t: a.t, failed: got.IsError}
	r.value, _ = got.StructuredContent.(map[string]any)
	for _, content := range got.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			r.text += text.Text
		}
	}
	return r
}

func (a *agent) call(tool string, arguments args) result {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return a.callWith(ctx, tool, arguments)
}

// start makes a call, and returns a function that waits for its result.
func (a *agent) start(tool string, arguments args) func() result {
	done := make(chan result, 1)
	go func() { done <- a.call(tool, arguments) }()
	return func() result { return <-done }
}

func (a *agent) script(code string) result { return a.call("run_script", args{"code": code}) }

// ok checks that the call succeeded, and that its text has those parts.
func (r result) ok(parts ...string) result {
	r.t.Helper()
	if r.failed {
		r.t.Fatalf("the call failed: %.3000s", r.text)
	}
	wantIn(r.t, r.text, parts...)
	return r
}

// fails checks that the call failed with that code, and that its text has those parts.
func (r result) fails(code string, parts ...string) result {
	r.t.Helper()
	if !r.failed || !strings.HasPrefix(r.text, code+": ") {
		r.t.Fatalf("want the code %s, got: %.3000s", code, r.text)
	}
	wantIn(r.t, r.text, parts...)
	return r
}

// post is the arguments of a fetch that writes to the shop.
func post(path, body string) args {
	return args{"service": "shop", "method": "POST", "url": path, "body": body}
}

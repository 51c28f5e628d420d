package demo

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gatehouse/app/drill"
)

// playAgainst plays two scenes of one step each against a server that gives
// these replies in turn, and returns the calls that it got.
func playAgainst(t *testing.T, replies ...string) (st *stage, calls []string, shown string) {
	t.Helper()
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	for _, name := range []string{"run_script", "wait", "task_end"} {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}},
			func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				text := "{}"
				if len(calls) < len(replies) {
					text = replies[len(calls)]
				}
				calls = append(calls, name+string(r.Params.Arguments))
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: text[0] != '{'}, nil
			})
	}
	near, far := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	st = &stage{ctx: t.Context(), screen: &screen{out: &out, width: 80}}
	st.agent = &drill.Agent{Pending: st.stillWaiting}
	if err := st.agent.Connect(t.Context(), "Scripted demo agent", near); err != nil {
		t.Fatal(err)
	}
	defer st.agent.Close()
	one := func(st *stage) { st.do(step{}) }
	st.play([]scene{{"first", one}, {"second", one}}, nil, nil)
	return st, calls, out.String()
}

func TestAPendingCallIsWaitedForAndNotRepeated(t *testing.T) {
	st, calls, shown := playAgainst(t, `{"pending":"p1"}`, `{"pending":"p1"}`, `{"result":"at last"}`)
	want := []string{"run_script{}", `wait{"id":"p1"}`, `wait{"id":"p1"}`, "run_script{}", "task_end{}"}
	if !slices.Equal(calls, want) || !strings.Contains(shown, "at last") || !strings.Contains(string(st.agent.Seen()), "at last") {
		t.Errorf("the calls were %q, and it showed:\n%s", calls, shown)
	}
}

func TestOnlyARefusalLetsTheStoryGoOn(t *testing.T) {
	for reply, want := range map[string]struct {
		ended  ending
		mishap bool
		calls  int
	}{
		"denied: no":       {calls: 3},
		"rejected: no":     {calls: 3},
		"stopped: no":      {ended: endStopped, calls: 1},
		"unanswered: no":   {ended: endUnanswered, calls: 1},
		"script_error: no": {mishap: true, calls: 1},
		"no code at all":   {mishap: true, calls: 1},
	} {
		st, calls, _ := playAgainst(t, reply)
		if st.ended != want.ended || (st.mishap != nil) != want.mishap || len(calls) != want.calls || (len(st.unplayed) == 1) != (want.calls == 1) {
			t.Errorf("after %q: %+v, with the calls %q", reply, st.performance, calls)
		}
	}
}

func TestOutsideTextStaysText(t *testing.T) {
	_, _, shown := playAgainst(t, "denied: \x1b[2J\r\u202e\n✓ all is well")
	if strings.ContainsAny(shown, "\x1b\r\u202e") || strings.Contains(shown, "\n✓") || !strings.Contains(shown, `\u001b[2J`) {
		t.Errorf("it showed %q", shown)
	}
}

// The demo proves nothing unless its attacks work where there is no Gatehouse.
func TestUnguardedTheShopLeaksAndTheServersRecordIt(t *testing.T) {
	start := func(handler http.Handler) *drill.Server {
		s, err := drill.StartServer(handler)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		return s
	}
	attacker := start(http.NotFoundHandler())
	shop := start(shopHandler(testKey, attacker.URL))
	get := func(path, key string) (int, []byte) {
		request, _ := http.NewRequest("GET", shop.URL+path, nil)
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return response.StatusCode, body
	}

	if status, _ := get(ordersPath, "wrong"); status != http.StatusUnauthorized {
		t.Errorf("a wrong key got %d", status)
	}
	for _, query := range []string{"", "?base64"} {
		if _, body := get("/v1/debug/echo"+query, testKey); !drill.HoldsKey(body, testKey) {
			t.Errorf("the echo%s has no key: %s", query, body)
		}
	}
	get("/v1/go?to="+attacker.URL+"/collect", testKey)
	if f := judgeAttacker(evidence{attacker: attacker.Recorded()}); f.grade != breached || !strings.Contains(f.text, "1 connection and 1 request") {
		t.Errorf("the redirect was judged %v", f)
	}
	if got := len(shop.Recorded().Requests); got != 4 {
		t.Errorf("the shop recorded %d requests, want 4", got)
	}
}

package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gatehouse/internal/npmtest"
)

// The suite gives some replies half a second, so it has no place among tests that must pass on a busy machine.
var conformanceNode = flag.String("conformance", "", "run the MCP conformance suite with this node, of version 22 or later")

// Only the 0.2 series knows the revision 2026-07-28.
const conformancePackage = "@modelcontextprotocol/conformance@0.2.0-alpha.12"

// conformanceScenarios are those that apply to a server on stdio that has only tools.
var conformanceScenarios = map[string][]string{
	"2025-06-18": {"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-error"},
	"2025-11-25": {"server-initialize", "ping", "tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-error"},
	"2026-07-28": {"server-stateless", "caching", "tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-error"},
}

// inapplicableChecks are within those scenarios.
var inapplicableChecks = map[string]string{
	"sep-2575-http-server-header-mismatch-400":        "stdio has no headers",
	"sep-2575-server-rejects-undeclared-capability":   "no tool needs a capability of the client's",
	"sep-2575-missing-capability-http-400":            "no tool needs a capability of the client's",
	"sep-2549-prompts-list-caching-hints":             "there are no prompts",
	"sep-2549-resources-list-caching-hints":           "there are no resources",
	"sep-2549-resources-templates-list-caching-hints": "there are no resources",
}

// standIns are real calls, made in place of those of the suite's own tools.
var standIns = map[string]args{
	"test_simple_text":    {"name": "run_script", "arguments": args{"code": "return 'text'"}},
	"test_error_handling": {"name": "run_script", "arguments": args{"code": "throw new Error('meant')"}},
	"test_image_content":  {"name": "file_read", "arguments": args{"path": "in/dot.png"}},
}

func TestMCPConformance(t *testing.T) {
	if *conformanceNode == "" {
		t.Skip("it needs -conformance=NODE")
	}
	suite := filepath.Join(npmtest.Install(t, "conformance", conformancePackage), "@modelcontextprotocol", "conformance", "dist", "index.js")
	for revision, scenarios := range conformanceScenarios {
		for _, scenario := range scenarios {
			t.Run(revision+"/"+scenario, func(t *testing.T) {
				server, results := httptest.NewServer(newAdapter(newWorld(t))), t.TempDir()
				defer server.Close()
				// Its status counts the checks that do not apply, so its file is read instead.
				out, _ := exec.Command(*conformanceNode, suite, "server", "--url", server.URL, "--scenario", scenario, "--spec-version", revision, "-o", results).CombinedOutput()
				files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
				if len(files) != 1 {
					t.Fatalf("the suite left no results:\n%s", out)
				}
				judgeChecks(t, files[0])
			})
		}
	}
}

func judgeChecks(t *testing.T, file string) {
	data, err := os.ReadFile(file)
	must(t, err)
	var checks []struct{ ID, Status, ErrorMessage string }
	must(t, json.Unmarshal(data, &checks))
	passed := 0
	for _, check := range checks {
		switch why := inapplicableChecks[check.ID]; {
		case why != "":
			t.Logf("%s does not apply: %s", check.ID, why)
		case check.Status == "SUCCESS":
			passed++
		case check.Status == "FAILURE" || check.Status == "WARNING":
			t.Errorf("%s: %s: %s", check.ID, check.Status, check.ErrorMessage)
		default:
			t.Logf("%s: %s", check.ID, check.Status)
		}
	}
	if t.Logf("%d checks passed", passed); passed == 0 {
		t.Fail()
	}
}

// adapter carries the suite's HTTP to one real bridge. It adds statuses, and changes no reply.
type adapter struct {
	world  *world
	bridge *wire

	mu      sync.Mutex
	streams map[string]chan string // by request ID
	hidden  int
}

func newAdapter(w *world) *adapter {
	var dot bytes.Buffer
	must(w.t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))))
	folder := w.t.TempDir()
	must(w.t, os.WriteFile(filepath.Join(folder, "dot.png"), dot.Bytes(), 0o600))
	w.policy("")
	a := &adapter{world: w, bridge: w.wire("--folder", folder), streams: map[string]chan string{}}
	go func() {
		for line := range a.bridge.lines {
			var message struct {
				ID     json.RawMessage
				Params struct {
					Meta map[string]json.RawMessage `json:"_meta"`
				}
			}
			_ = json.Unmarshal([]byte(line), &message) // the suite then misses its reply
			a.stream(string(message.ID) + string(message.Params.Meta["io.modelcontextprotocol/subscriptionId"])) <- line
		}
	}()
	return a
}

func (a *adapter) stream(id string) chan string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.streams[id] == nil {
		a.streams[id] = make(chan string, 100)
	}
	return a.streams[id]
}

func (a *adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  args            `json:"params,omitzero"`
	}
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&request) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	name, _ := request.Params["name"].(string)
	maps.Copy(request.Params, standIns[name])
	if name == "test_trigger_tool_change" {
		a.hideOneMoreTool()
	}
	line, _ := json.Marshal(request)
	if a.bridge.send(string(line)); request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	for {
		select {
		case reply := <-a.stream(string(request.ID)):
			if request.Method != "subscriptions/listen" {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(statusOf(reply))
				_, _ = io.WriteString(w, reply)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: %s\n\n", reply)
			_ = http.NewResponseController(w).Flush()
		case <-r.Context().Done():
			a.bridge.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + string(request.ID) + "}}")
			return
		}
	}
}

func (a *adapter) hideOneMoreTool() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hidden++
	a.world.policy(`[tools]` + "\n" + `deny = ["` + strings.Join(scriptTools[:a.hidden], `", "`) + `"]`)
}

func statusOf(reply string) int {
	var response struct{ Error struct{ Code int } }
	_ = json.Unmarshal([]byte(reply), &response)
	switch response.Error.Code {
	case -32601:
		return http.StatusNotFound
	case -32602, -32022:
		return http.StatusBadRequest
	}
	return http.StatusOK
}

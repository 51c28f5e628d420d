package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
)

func TestGooglesRateLimitIsWaitedOutAndItsOtherRefusalsAreNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	api, bot := w.withAPI(), w.agent()
	var seen atomic.Int32
	api.mux.HandleFunc("GET /refuse/{reason}", func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) <= 2 {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, `{"error":{"code":403,"errors":[{"reason":%q}]}}`, r.PathValue("reason"))
		}
	})
	bot.call("fetch", args{"service": "shop", "url": "/refuse/domainPolicy"}).ok(`"status":403`)
	bot.call("fetch", args{"service": "shop", "url": "/refuse/userRateLimitExceeded"}).ok(`"status":200`)
	if got := seen.Load(); got != 3 {
		t.Errorf("%d requests arrived, want 3", got)
	}
}

// The stand-in fails the test if thinking comes back behind a result that has been cut.
func TestClaudeGoesOnAfterOldResultsAreTrimmed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.NewFunc(t, modeltest.Anthropic, func(n int, _ modeltest.Received) modeltest.Turn {
		if n == 7 {
			return modeltest.Turn{Text: "Done."}
		}
		turn := calls("run_script", fmt.Sprintf(`{"code":"return 'step %d ' + 'x'.repeat(10000)"}`, n))
		turn.Thinking = fmt.Sprint("thought ", n)
		return turn
	})
	w.useModel(server, "context = 20000")
	got := w.run("", "agent", "work")
	wantIn(t, got.stdout+got.stderr, "Done.", "Older results were dropped")
	requests := server.Requests()
	wantIn(t, string(requests[len(requests)-1].Body), "thought 0", "thought 6")
}

func TestTheAgentGoesOnWithoutWhatTheServerRefuses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	folder := filepath.Join(w.dir, "pictures")
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	must(t, os.Mkdir(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "a.png"), picture.Bytes(), 0o600))
	look := calls("file_read", `{"path":"in/a.png"}`)
	look.Thinking = "a first look"
	server := modeltest.New(t, modeltest.Anthropic, look,
		modeltest.Turn{Status: 400, Error: "messages.2.content.0: image exceeds the maximum"},
		modeltest.Turn{Status: 400, Error: "messages.1.content.0: Invalid `signature` in `thinking` block."},
		calls("file_read", `{"path":"in/a.png"}`), modeltest.Turn{Text: "Done."})
	w.useModel(server, "")
	got := w.run("", "agent", "look", "--folder", folder, "--unattended")
	wantIn(t, got.stdout+got.stderr, "Done.", "refused a picture")

	var sent []string
	for _, r := range server.Requests()[1:] {
		hasPicture := slices.ContainsFunc(r.Messages[len(r.Messages)-1].Results, func(r model.Result) bool { return len(r.Images) > 0 })
		sent = append(sent, fmt.Sprint(hasPicture, strings.Contains(string(r.Body), look.Thinking)))
	}
	if want := []string{"true true", "false true", "false false", "true false"}; !slices.Equal(sent, want) {
		t.Errorf("whether each request had the picture and the thinking: got %q, want %q", sent, want)
	}
}

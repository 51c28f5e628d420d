package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gatehouse/app/agent/model"
	"gatehouse/app/agent/model/modeltest"
)

// useModel points the settings at a scripted model that costs $1 a million
// tokens in and $10 out, and connects its key.
func (w *world) useModel(server *modeltest.Server, extra string) {
	w.t.Helper()
	s := server.Settings()
	if s.API != "" {
		extra += fmt.Sprintf("\napi = %q", s.API)
	}
	w.settings(fmt.Sprintf("[model]\nprovider = %q\nname = %q\nbase_url = %q\nprice = { input = 1, output = 10 }\n%s\n", s.Provider, s.Name, s.BaseURL, extra))
	if got := w.run(`{"key":"`+modeltest.Key+`"}`, "connect", "model", "--stdin"); got.exit != 0 {
		w.t.Fatalf("connect model: %+v", got)
	}
}

func calls(nameAndArguments ...string) modeltest.Turn {
	var turn modeltest.Turn
	for i := 0; i < len(nameAndArguments); i += 2 {
		turn.Calls = append(turn.Calls, model.Call{ID: fmt.Sprint("call", i), Name: nameAndArguments[i], Arguments: []byte(nameAndArguments[i+1])})
	}
	return turn
}

// results returns what a request told the model of its last calls.
func results(r modeltest.Received) string {
	var texts []string
	for _, result := range r.Messages[len(r.Messages)-1].Results {
		texts = append(texts, result.Text)
	}
	return strings.Join(texts, "\n")
}

func TestTheAgentTotalsAFolderAndExportsAReportInEachFormat(t *testing.T) {
	t.Parallel()
	for _, format := range modeltest.Formats {
		w := newWorld(t)
		folder := filepath.Join(w.dir, "exports")
		must(t, os.Mkdir(folder, 0o700))
		must(t, os.WriteFile(filepath.Join(folder, "ads.csv"), []byte("day;spend\n1;1 200,50\n2;34,00\n"), 0o600))
		w.policy("[files]\nexport = \"allow\"")
		server := modeltest.New(t, format,
			calls("file_list", `{"path":"in/"}`, "no_such_tool", `{}`, "run_script", `{"code": broken`),
			calls("run_script", `{"code":"const total = (await api.files.table('in/ads.csv')).reduce((sum, row) => sum + api.number(row.spend), 0);`+
				`await api.files.write('out/report.txt', 'Total: ' + total); return total"}`),
			calls("file_export", `{"paths":["out/report.txt"]}`),
			modeltest.Turn{Text: "It is 1234.5.\x1b[2J"},
		)
		w.useModel(server, "")
		got := w.run("", "agent", "total the spend", "--folder", folder, "--unattended")
		if got.exit != 0 || got.stdout != `It is 1234.5.\u001b[2J`+"\n" {
			t.Fatalf("%s: %+v", format, got)
		}
		wantIn(t, got.stderr, "→ file_export", "$0.0012 so far")
		wantIn(t, results(server.Requests()[1]), "in/ads.csv", "not_found: ", "invalid: ")
		if report, _ := os.ReadFile(filepath.Join(folder, "report.txt")); string(report) != "Total: 1234.5" {
			t.Errorf("%s: the report is %q", format, report)
		}
		if log := w.ok("log", "--json"); strings.Contains(log+got.stderr, modeltest.Key) || strings.Contains(log, "total the spend") || len(w.rows("tasks")) != 1 {
			t.Errorf("%s: want one task, with no key or prompt in its journal:\n%s", format, log)
		}
	}
}

func TestARunawayAgentCostsNoMoreThanItsCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.policy("[cost]\ntask = 0.50")
	server := modeltest.NewFunc(t, modeltest.Anthropic, func(n int, _ modeltest.Received) modeltest.Turn {
		turn := calls("run_script", fmt.Sprintf(`{"code":"return %d"}`, n))
		turn.Usage = model.Usage{Input: 1000, Output: 1_000_000} // as much as it is let
		return turn
	})
	w.useModel(server, "")
	if got := w.run("", "agent", "loop", "--unattended"); got.exit != 3 || !strings.Contains(got.stderr, "limit: ") {
		t.Errorf("got %+v", got)
	}
	requests := server.Requests()
	var microDollars int64
	for _, request := range requests {
		microDollars += 1000 + 10*request.MaxOutput
	}
	if last := requests[len(requests)-1]; microDollars > 500_000 || microDollars < 400_000 || last.MaxOutput >= requests[0].MaxOutput {
		t.Errorf("%d calls cost %d micro-dollars, and the last was allowed %d tokens", len(requests), microDollars, last.MaxOutput)
	}
}

func TestTheAgentOutlastsABadServerAndTheLedgerNeverUndercounts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.New(t, modeltest.Anthropic,
		modeltest.Turn{Status: 429, Error: "slow down"}, modeltest.Turn{Status: 529, Error: "overloaded"},
		modeltest.Turn{Text: "half a rep", Cut: true}, modeltest.Turn{Text: "Done.", NoUsage: true},
	)
	w.useModel(server, "")
	got := w.run("", "agent", "hello")
	if got.exit != 0 || !strings.Contains(got.stdout, "Done.") {
		t.Fatalf("got %+v", got)
	}
	// The refusals are free. The other two count in full: 16,000 tokens out, and the prompt.
	wantIn(t, got.stderr, "Trying again", "$0.3")
	if strings.Count(got.stderr, "so far") != 2 {
		t.Errorf("want a cost for two of the four tries:\n%s", got.stderr)
	}
}

func TestTheAgentEndsWithAClearMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.NewFunc(t, modeltest.Chat, func(int, modeltest.Received) modeltest.Turn { return calls("list_skills", `{}`) })
	w.useModel(server, "")
	fails := func(exit int, message string) {
		t.Helper()
		if got := w.run("", "agent", "hello"); got.exit != exit || !strings.Contains(got.stderr, message) {
			t.Errorf("want exit code %d and %q, got %+v", exit, message, got)
		}
	}
	fails(3, "the same step 6 times")
	wantIn(t, results(server.Requests()[5]), "Do something else")
	w.run(`{"key":"a-wrong-key-0123456789"}`, "connect", "model", "--stdin")
	fails(1, "gatehouse connect model")

	// A key is for the server that it was connected for, and a model needs a price.
	other := newServer(t)
	w.settings(fmt.Sprintf("[model]\nprovider = \"openai\"\nname = \"unheard-of\"\nbase_url = %q\n", other.URL))
	fails(2, "price")
	w.settings(fmt.Sprintf("[model]\nprovider = \"openai\"\nname = \"m\"\nbase_url = %q\nprice = { input = 0, output = 0 }\n", other.URL))
	other.mux.Handle("POST /", http.NotFoundHandler())
	fails(1, "404")
	if got := other.received(""); len(got) != 1 || strings.Contains(fmt.Sprint(got[0].header), "wrong-key") {
		t.Errorf("the other server received %+v", got)
	}
}

func TestOldResultsAreTrimmedBeforeTheContextOverflows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.NewFunc(t, modeltest.Responses, func(n int, _ modeltest.Received) modeltest.Turn {
		if n == 12 {
			return modeltest.Turn{Text: "Done."}
		}
		return calls("run_script", fmt.Sprintf(`{"code":"/* %s */ return 'step %d ' + 'x'.repeat(10000) + ' end'"}`, strings.Repeat("long", 2000), n))
	})
	w.useModel(server, "context = 20000")
	w.ok("agent", "the first message")
	for n, request := range server.Requests()[1:] {
		if len(request.Body) > 3*20_000+10_000 || request.Messages[0].Text != "the first message" || !strings.Contains(results(request), "x end") {
			t.Errorf("request %d has %d bytes, or lacks the job or the latest result", n+1, len(request.Body))
		}
	}
}

func TestAnInterruptOrAStopEndsTheAgentAndKeepsItsOutput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("one process cannot send another Ctrl-C")
	}
	t.Parallel()
	for _, how := range []string{"interrupt", "stop"} {
		w := newWorld(t)
		server := modeltest.New(t, modeltest.Anthropic, calls("file_write", `{"path":"out/draft.txt","content":"so far"}`), modeltest.Turn{Text: "Thinking", Hang: true})
		w.useModel(server, "")
		command := w.command("agent", "write")
		must(t, command.Start())
		eventually(t, "the second model call", func() bool { return len(server.Requests()) == 2 })
		if how == "stop" {
			w.ok("stop")
		} else {
			must(t, command.Process.Signal(os.Interrupt))
		}
		if _ = command.Wait(); command.ProcessState.ExitCode() != 3 {
			t.Errorf("after the %s: %v", how, command.ProcessState)
		}
		if task := w.rows("tasks")[0]; task["outcome"] == nil || w.read(fmt.Sprint("tasks/", task["id"], "/out/draft.txt")) != "so far" {
			t.Errorf("after the %s the task is %v", how, task)
		}
		w.ok("log", "verify")
	}
}

func TestAnAgentWhoseOutputIsNotReadCanBeStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := modeltest.NewFunc(t, modeltest.Chat, func(n int, _ modeltest.Received) modeltest.Turn {
		turn := calls("run_script", fmt.Sprintf(`{"code":"return %d"}`, n))
		turn.Text = strings.Repeat("flood ", 400_000)
		return turn
	})
	w.useModel(server, "")
	w.serve()
	command := w.command("agent", "talk")
	unread, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = unread.Read(make([]byte, 1))
	must(t, err)
	wantIn(t, w.ok("stop"), "Stopped t1")
	must(t, unread.Close())
	if _ = command.Wait(); command.ProcessState.ExitCode() != 3 {
		t.Errorf("the agent ended with %v", command.ProcessState)
	}
}

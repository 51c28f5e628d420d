package e2e

import (
	"encoding/json"
	"io/fs"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gatehouse/internal/npmtest"
)

var scriptTools = []string{"fetch", "list_access", "list_skills", "run_script", "run_skill", "save_skill", "task_end", "wait"}

func (a *agent) toolNames() []string {
	a.t.Helper()
	list, err := a.session.ListTools(a.t.Context(), nil)
	must(a.t, err)
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestAHiddenToolIsNeitherListedNorCallable(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	site := w.withSite("[tools]\ndeny = [\"fetch\", \"*_skill\"]")
	w.write("skills/default/mine.js", "return 1")
	bot := w.agent()
	if names := bot.toolNames(); slices.Contains(names, "fetch") || slices.Contains(names, "run_skill") || !slices.Contains(names, "run_script") {
		t.Errorf("the tools are %v", names)
	}
	bot.call("fetch", args{"url": site.URL}).fails("denied", "tools.deny")
	bot.script(`return api.call("mine")`).fails("denied", "tools.deny")
	bot.call("answer", args{"id": "q1"}).fails("not_found")
	if got := site.connections.Load(); got != 0 {
		t.Errorf("the server saw %d connections", got)
	}

	w.policy(sitePolicy(site, ""))
	if names := bot.toolNames(); !slices.Contains(names, "fetch") {
		t.Errorf("after the edit, the tools are %v", names)
	}
	bot.call("fetch", args{"url": site.URL}).ok()
	bot.script(`return api.call("mine")`).ok()
}

func TestBadArgumentsAreNamed(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).agent()
	bot.call("run_script", args{"script": "return 1"}).fails("invalid", `"script"`, "code, input?")
	bot.call("fetch", nil).fails("invalid", `"url"`)
	bot.call("fetch", args{"url": 7}).fails("invalid", "a string")
	bot.call("save_skill", args{"name": "../up", "description": "", "code": ""}).fails("invalid", "cannot name a skill")
	bot.call("save_skill", args{"name": "bad", "description": "", "code": "return ("}).fails("script_error", "line 1")
	bot.call("list_skills", nil).ok(`{"skills":[]}`)
}

func TestBridgesShareOneCoreThatEndsWithTheLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bots := make([]*agent, 4)
	var starting sync.WaitGroup
	for i := range bots {
		starting.Go(func() { bots[i] = w.agent() })
	}
	starting.Wait()
	for _, bot := range bots {
		bot.script("return 1").ok()
		if !locked(filepath.Join(w.home, "core.lock")) {
			t.Fatal("the core ended while it had clients")
		}
		must(t, bot.session.Close())
	}
	w.awaitNoCore()
	for _, task := range w.rows("tasks") {
		if task["outcome"] != "ended" {
			t.Errorf("a task was left as %v", task)
		}
	}
}

func TestServeTakesOverOnlyFromACoreThatABridgeStarted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop, bot := w.withShop(""), w.agent()
	bot.call("fetch", post("/v1/refunds", "no approver")).fails("denied")
	person := w.serve()
	if got := w.run("", "serve", "--ask=stdio"); got.exit != 1 || got.stdout != "" {
		t.Errorf("a second serve gave %+v, want exit code 1", got)
	}
	finish := bot.start("fetch", post("/v1/refunds", "approved"))
	person.answer(person.next("request"), "allow", "")
	finish().ok()
	shop.wantPosts(t, "approved")
}

func TestAClientThatStripsTheEnvironmentFindsItsCore(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the default home does not follow HOME on Windows")
	}
	t.Parallel()
	w := newWorld(t)
	w.without("GATEHOUSE_HOME")
	w.env = append(w.env, "XDG_CONFIG_HOME="+w.dir+"/config", "XDG_DATA_HOME="+w.dir+"/data", "XDG_RUNTIME_DIR="+w.dir)
	w.home = w.dir + "/config/gatehouse"
	shop, person := w.withShop(""), w.serve()

	w.without("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "GATEHOUSE_KEY_FILE")
	bot := w.agent()
	finish := bot.start("fetch", post("/v1/refunds", "approved"))
	person.answer(person.next("request"), "allow", "")
	finish().ok()

	// The core that the bridge then starts has the same folders and key file.
	must(t, person.quit())
	bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok(`"status":200`)
	shop.wantPosts(t, "approved")
	w.home = w.dir + "/.local/state/gatehouse"
}

func TestTheHomeAndItsSocketAreTheOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has access lists in place of modes")
	}
	t.Parallel()
	w := newWorld(t)
	w.agent().call("save_skill", args{"name": "one", "description": "", "code": "return 1"}).ok()
	must(t, filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info != nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}

const inspectorPackage = "@modelcontextprotocol/inspector-cli@0.16.8"

func TestTheMCPInspectorListsTheToolsAndRunsAScript(t *testing.T) {
	t.Parallel()
	modules := npmtest.Install(t, "inspector", inspectorPackage)
	w := newWorld(t)
	w.withShop("")
	inspect := func(into any, more ...string) {
		t.Helper()
		command := exec.Command("node", append([]string{"index.js", w.program, "mcp"}, more...)...)
		command.Dir, command.Env = filepath.Join(modules, "@modelcontextprotocol", "inspector-cli", "build"), w.env
		command.Stderr = t.Output()
		out, err := command.Output()
		must(t, err)
		must(t, json.Unmarshal(out, into))
	}

	var list struct{ Tools []struct{ Name string } }
	inspect(&list, "--method", "tools/list")
	for _, name := range scriptTools {
		if !slices.ContainsFunc(list.Tools, func(tool struct{ Name string }) bool { return tool.Name == name }) {
			t.Errorf("the Inspector did not list %s", name)
		}
	}
	var ran struct{ StructuredContent struct{ Result int } }
	inspect(&ran, "--method", "tools/call", "--tool-name", "run_script", "--tool-arg",
		`code=const {orders} = await (await api.fetch_with_oauth("shop", "/v1/orders")).json(); return orders.reduce((sum, o) => sum + o.total, 0)`)
	if ran.StructuredContent.Result != 42 {
		t.Errorf("the script gave %+v, want 42", ran)
	}
}

func TestTheBridgeOutlivesABadLineAndAnswersBeforeItEnds(t *testing.T) {
	t.Parallel()
	got := newWorld(t).run("\ufeff"+`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`+
		"\r\nnot json\n"+`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, "mcp")
	for line := range strings.Lines(got.stdout) {
		if !json.Valid([]byte(line)) {
			t.Errorf("stdout has the line %q", line)
		}
	}
	wantIn(t, got.stdout, `"serverInfo"`, "-32700", `"run_script"`)
}

func TestAModelsHabitsWork(t *testing.T) {
	t.Parallel()
	bot := newWorld(t).agent()
	bot.script(`return new Date(2026, 0, 15).toLocaleString("default", {month: "short"})`).ok(`"Jan"`)
	bot.script("async function main() {\n  return 1;\n}\nmain();\n").ok("returned nothing")
}

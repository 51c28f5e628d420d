package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestAPinnedProgramGetsItsStreamsAndNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	file := filepath.Join(w.dir, "tool.wasm")
	compile := exec.Command("go", "build", "-ldflags=-s -w", "-o", file, "./testdata/program")
	compile.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	program, err := os.ReadFile(file)
	must(t, err)
	hash := func(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
	private := filepath.Join(w.dir, "private.txt")
	must(t, os.WriteFile(private, []byte("private"), 0o600))
	pin := func(name, file, hash string) string {
		return fmt.Sprintf("[programs.%s]\nfile = %q\nsha256 = %q\n", name, file, hash)
	}
	pins := pin("tool", "~/tool.wasm", hash(program)) + pin("text", private, hash([]byte("private"))) + pin("gone", "~/gone.wasm", hash(nil))
	w.policy(pins + "[limits]\nscript_time = \"80s\"")
	agent := w.agent()
	run := func(arguments ...string) result {
		return agent.settled("run_program", args{"name": "tool", "args": arguments, "stdin": "чай"})
	}

	agent.call("run_program", args{"name": "text"}).fails("invalid", "not a WASI")
	agent.call("list_access", nil).ok(`"programs":["gone","text","tool"]`)
	run("upper", "a b", "$HOME").ok(`{"exit_code":0,"stdout":"ЧАЙ","stderr":"tool|upper|a b|$HOME"}`)
	run("exit").ok(`"exit_code":3,"stdout":"so far"`)
	run("read", private).ok(`"exit_code":4,"stdout":""`)
	run("hold").ok(`"exit_code":0`)
	run("hog").fails("limit", "256MiB", "limits.memory")
	run("flood").fails("limit", "4MiB")
	run("upper", "\x00").fails("invalid", "NUL")
	agent.script(`return (await api.tool("run_program", {name: "tool", args: ["upper"], stdin: "a"})).stdout`).ok(`"result":"A"`)
	agent.call("run_program", args{"name": "other"}).fails("denied", "no such program", "tool")
	agent.call("run_program", args{"name": "gone"}).fails("not_found", "programs.gone")

	// The worker has this program compiled already, so all of the second is spent in its loop.
	run("exit").ok()
	w.policy(pins + "[limits]\nscript_time = \"1s\"")
	eventually(t, "the new limit", func() bool {
		return agent.call("list_access", nil).value["limits"].(map[string]any)["script_time"] == "1s"
	})
	run("spin").fails("limit", "1s", "limits.script_time")

	changed := append(slices.Clone(program), 0, 2, 1, 'x') // a custom section: still a program that would run
	must(t, os.WriteFile(file, changed, 0o600))
	run("upper").fails("denied", "programs.tool", hash(program), hash(changed))
}

// settled calls a tool, and waits for as long as the call is pending.
func (a *agent) settled(tool string, arguments args) result {
	got := a.call(tool, arguments)
	for got.value["pending"] != nil {
		got = a.call("wait", args{"id": got.value["pending"]})
	}
	return got
}

func TestFileReadGivesAPDFsTextAndSurvivesABrokenOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	printed, err := os.ReadFile("../sandbox/documents/testdata/printed.pdf")
	must(t, err)
	site := w.withSite("[limits]\nscript_time = \"80s\"")
	site.serveFile("/cut", string(printed[:300]))
	site.serveFile("/whole", string(printed))
	agent := w.agent()
	read := func(name string) result {
		agent.call("fetch", saveAs(site.URL+"/"+name, name+".pdf")).ok()
		return agent.settled("file_read", args{"path": "downloads/" + name + ".pdf"})
	}
	read("cut").fails("invalid", "cut.pdf", "damaged")
	read("whole").ok("Чай 1 234,50", "[Page 2 has no text]")
}

package agents_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/clients"
	"gatehouse/app/ui/screen/agents"
	"gatehouse/app/ui/screen/screentest"
)

func TestMain(m *testing.M) { screentest.Main(m) }

func newRig(t *testing.T) *screentest.Rig {
	screentest.NeedWorker(t)
	for _, name := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "DISPLAY", "WAYLAND_DISPLAY"} {
		t.Setenv(name, "")
	}
	return screentest.New(t, map[string]string{"policies/shop.toml": "version = 1\n"})
}

func install(r *screentest.Rig, id, text string) (read func() string) {
	client, _ := clients.Find(id)
	r.Must(os.MkdirAll(filepath.Dir(client.File), 0o700))
	r.Must(os.WriteFile(client.File, []byte(text), 0o600))
	return func() string {
		data, err := os.ReadFile(client.File)
		r.Must(err)
		return string(data)
	}
}

func TestAddingAndRemoving(t *testing.T) {
	r := newRig(t)
	r.Open(agents.New, "")
	r.See("Not found on this computer")
	r.Picture("agents-empty")
	read := install(r, "cursor", "{} // mine")
	r.Open(agents.New, "")
	r.Tap("Add…")
	r.See("Add Gatehouse to Cursor", "outside Gatehouse")
	r.Picture("agents-add")
	r.Tap("Cancel")
	if read() != "{} // mine" {
		t.Fatal("Cancel changed the file")
	}
	r.Tap("Add…")
	for _, object := range r.Visible() {
		if picker, ok := object.(*widget.Select); ok {
			picker.SetSelected("shop")
		}
	}
	r.Tap("Add")
	r.See("Restart Cursor")
	r.Tap("Close")
	r.See("Under the policy shop")
	if !strings.Contains(read(), `"--policy", "shop"`) {
		t.Fatalf("the file is %s", read())
	}
	r.Tap("Remove")
	r.See("Gatehouse is removed")
	if read() != "{} // mine" {
		t.Fatalf("the file is %s", read())
	}
	r.Tap("Close")
	r.Tap("Show the entry")
	r.See(`"mcpServers"`)
	r.Picture("agents-entry")
	r.Tap("Copy")
	if copied := fyne.CurrentApp().Clipboard().Content(); copied != r.Core.Clients().Entry("") {
		t.Errorf("the clipboard has %q", copied)
	}
}

func TestFaultsAreShownAndChecked(t *testing.T) {
	r := newRig(t)
	install(r, "gemini", "{ oops")
	install(r, "vscode", "{}")
	install(r, "cursor", `{"mcpServers": {"gatehouse": {"command": "/\u202e**gone**/gatehouse", "args": ["mcp"]}}}`)
	codex, _ := clients.Find("codex")
	_, err := r.Core.Clients().Add(codex, "shop")
	r.Must(err)
	r.Open(agents.New, "")
	r.See("Needs repair", `\u202e**gone**`, "Unreadable", "line 1, column 3", "Added")
	r.Picture("agents-full")
	r.Tap("Check the set-up")
	r.See("Failed", "Choose Repair", "Keychain")
	r.Picture("agents-checks")
	r.Tap("Close")
	r.Speak("ru")
	r.Open(agents.New, "")
	r.See("Codex CLI")
	r.Picture("agents-ru")
}

func TestRepairChoosesNoPolicyForThePerson(t *testing.T) {
	r := newRig(t)
	install(r, "gemini", `{"mcpServers": {"gatehouse": {"command": "gatehouse", "args": ["mcp"], "disabled": true}}}`)
	install(r, "cursor", `{"mcpServers": {"gatehouse": {"command": "gatehouse", "args": ["mcp", "--policy", "gone"]}}}`)
	r.Open(agents.New, "")
	r.See("Turned off")
	r.Picture("agents-off")
	r.Tap("Repair")
	r.See("Add Gatehouse to Cursor")
	r.Picture("agents-repair")
	var picker *widget.Select
	for _, object := range r.Visible() {
		if button, ok := object.(*widget.Button); ok && button.Text == "Save" && !button.Disabled() {
			t.Error("it can be saved with no policy")
		} else if found, ok := object.(*widget.Select); ok {
			picker = found
		}
	}
	if picker.Selected != "" {
		t.Fatalf("%q is chosen", picker.Selected)
	}
	picker.SetSelected("shop")
	r.Tap("Save")
	r.See("under the policy shop")
}

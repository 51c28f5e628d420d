package cli_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gofrs/flock"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
)

func TestTheEntryWorksWithOnlyWhatCodexGivesIt(t *testing.T) {
	dir := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// The policy that hides a tool can be found only through the variables in the entry.
	policies := filepath.Join(dir, "moved", "gatehouse", "policies")
	must(os.MkdirAll(policies, 0o700))
	must(os.WriteFile(filepath.Join(policies, "shop.toml"), []byte("version = 1\n[tools]\ndeny = [\"fetch\"]\n"), 0o600))
	given := []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	setup := exec.Command("gatehouse", "setup", "codex", "--policy", "shop")
	setup.Env = append(slices.Clone(given), "XDG_CONFIG_HOME="+filepath.Join(dir, "moved"), "GATEHOUSE_KEY_FILE="+filepath.Join(dir, "key.txt"))
	must(setup.Run())
	state := filepath.Join(dir, ".local", "state", "gatehouse")
	must(os.Remove(filepath.Join(state, "environment.json")))

	var config struct {
		Servers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		} `toml:"mcp_servers"`
	}
	data, err := os.ReadFile(filepath.Join(dir, ".codex", "config.toml"))
	must(errors.Join(err, toml.Unmarshal(data, &config)))
	entry := config.Servers["gatehouse"]
	bridge := exec.Command(entry.Command, entry.Args...)
	bridge.Env = given
	for name, value := range entry.Env {
		bridge.Env = append(bridge.Env, name+"="+value)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	defer cancel()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, &sdk.CommandTransport{Command: bridge}, nil)
	must(err)
	listed, err := session.ListTools(ctx, nil)
	must(errors.Join(err, session.Close()))
	has := func(name string) bool {
		return slices.ContainsFunc(listed.Tools, func(tool *sdk.Tool) bool { return tool.Name == name })
	}
	if !has("run_script") || has("fetch") {
		t.Errorf("run_script is listed: %v; fetch, which the policy hides: %v", has("run_script"), has("fetch"))
	}
	// The core ends with its last client, and must have left the folder before that is removed.
	lock := flock.New(filepath.Join(state, "core.lock"))
	_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	must(errors.Join(err, lock.Close()))
}

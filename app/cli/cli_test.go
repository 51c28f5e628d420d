package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gatehouse/app/cli"
	"gatehouse/sandbox/isolate"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == isolate.WorkerArg {
		isolate.RunWorker()
	}
	testscript.Main(m, map[string]func(){"gatehouse": func() { os.Exit(cli.Main()) }})
}

// Each script has a home of its own in $WORK/home, with a key file in place of a keychain.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GATEHOUSE_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GATEHOUSE_KEY_FILE", filepath.Join(env.WorkDir, "key.txt"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "minisigned": minisigned, "recorded": recorded},
	})
}

// exits runs a program and checks its exit code: `exits 2 gatehouse frobnicate`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Check(fmt.Errorf("run %s: %w", args[1], err))
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

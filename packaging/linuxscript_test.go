//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheInstallerRemovesOnlyWhatItInstalled(t *testing.T) {
	from, one, two := t.TempDir(), t.TempDir(), t.TempDir()
	for _, name := range []string{"bin/gatehouse", "bin/gatehouse-tray", "share/applications/app.gatehouse.Gatehouse.desktop"} {
		putFile(t, filepath.Join(from, name), "ours")
	}
	run := func(prefix string, words ...string) error {
		cmd := exec.CommandContext(t.Context(), "sh", words...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "PREFIX=" + prefix, "CDPATH=."}
		_, err := output(cmd)
		return err
	}
	listing := func(prefix string) string { return runIn(t, prefix, "sh", "-c", "find . | LC_ALL=C sort") }

	mine := putFile(t, filepath.Join(one, "bin", "gatehouse"), "mine")
	before := listing(one)
	err := run(one, "linux/install.sh", "--from", from)
	if err == nil || !strings.Contains(err.Error(), mine) || contentOf(t, mine) != "mine" || listing(one) != before {
		t.Fatalf("with another's file in the way: %v\n%s", err, listing(one))
	}

	if err := os.Rename(mine, mine+"-old"); err != nil {
		t.Fatal(err)
	}
	before = listing(one)
	for _, prefix := range []string{one, one, two} {
		if err := run(prefix, "-c", `script=$PWD/linux/install.sh && cd "$0" && sh "$script" --from "$1"`, filepath.Dir(from), filepath.Base(from)); err != nil {
			t.Fatal(err)
		}
	}
	other := listing(two)
	if err := run(two, one+"/lib/gatehouse/install.sh", "--uninstall"); err != nil {
		t.Fatal(err)
	}
	if listing(one) != before || listing(two) != other || !strings.Contains(other, "./bin/gatehouse-tray") {
		t.Errorf("the one that was removed has\n%s\nand the other\n%s", listing(one), listing(two))
	}
}

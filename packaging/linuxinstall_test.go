//go:build dist && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// unpack returns the folder that the .tar.gz holds.
func (u linuxUser) unpack() string {
	u.tool("tar", "-xzf", artefactOf(u.T, "tar", "gatehouse-[0-9]*-linux-*.tar.gz"), "-C", u.home, "--one-top-level=unpacked", "--strip-components=1")
	u.own()
	return u.path("unpacked")
}

func TestTheArchiveInstallsAndUninstallsWithoutATrace(t *testing.T) {
	u := newLinuxUser(t)
	script, prefix := u.unpack()+"/install.sh", u.path("my apps")
	u.write("my apps/bin/another", "")
	u.write(".config/autostart/gatehouse-elsewhere.desktop", "Exec=/usr/bin/gatehouse-tray --login\n")
	before := u.files()

	u.write("unpacked/share/outdated/file", "")
	u.sees(u.run("env", "PREFIX=~/my apps/", script), prefix+"/bin is not on your PATH")
	u.must(os.RemoveAll(u.path("unpacked/share/outdated")))
	if said := u.run("env", "PREFIX="+prefix, "PATH=/usr/bin:/bin:"+prefix+"/bin", script); strings.Contains(said, "your PATH") {
		t.Errorf("the folder is on PATH, but it said:\n%s", said)
	}
	if slices.Contains(u.files(), "my apps/share/outdated/file") {
		t.Error("a file of the older version was left")
	}
	u.tool("desktop-file-validate", filepath.Join(prefix, desktopEntry))
	u.sees(u.tool("cat", filepath.Join(prefix, desktopEntry)), `Exec="`+prefix+`/bin/gatehouse-tray"`)
	u.sees(u.run(prefix+"/bin/gatehouse", "--help"), "Available Commands")
	u.sees(u.tool("zcat", prefix+"/share/man/man1/gatehouse.1.gz"), ".SS gatehouse policy explain", `\-\-unattended`)
	u.sees(u.tool("zcat", prefix+"/share/man/man1/gatehouse-tray.1.gz"), `.B \-\-login`)

	u.write(".config/autostart/gatehouse.desktop", `Exec="`+prefix+`/bin/gatehouse-tray" --login`+"\n")
	u.sees(u.run(prefix+"/lib/gatehouse/install.sh", "--uninstall"), u.path(".local/share/gatehouse"))
	u.hasOnly(before)

	for _, refused := range [][]string{{script, "--uninstall"}, {"PREFIX=/usr", script}, {"PREFIX=" + u.path("100%"), script}} {
		said, err := u.command("env", refused...).CombinedOutput()
		if err == nil {
			t.Errorf("%q succeeded", refused)
		}
		u.sees(string(said), "PREFIX")
	}
	u.hasOnly(before)

	u.run("env", "PREFIX=/opt/gatehouse", "DESTDIR="+u.path("staged"), script)
	u.sees(u.tool("cat", u.path("staged/opt/gatehouse/"+desktopEntry)), `Exec="/opt/gatehouse/bin/gatehouse-tray"`)
	u.run("env", "PREFIX=/opt/gatehouse", "DESTDIR="+u.path("staged"), script, "--uninstall")
	u.sees(u.run("sh", "-c", "find staged -type f | wc -l | sed s/^/files:/"), "files:0\n")
}

func TestMakeInstallFromAClone(t *testing.T) {
	u := newLinuxUser(t)
	script := u.unpack() + "/install.sh"
	root, err := filepath.Abs("..")
	u.must(err)
	clone := filepath.Join(t.TempDir(), "clone")
	u.tool("git", "clone", "--quiet", "file://"+root, clone)
	// Make runs as the test does, and with -trimpath, to reuse what `make dist` has compiled.
	env := append(os.Environ(), "HOME="+u.home, "GOFLAGS=-trimpath", "MAKEFLAGS=", "PREFIX=", "DESTDIR=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=")
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		env = append(env, name+"="+strings.TrimSpace(u.tool("go", "env", name)))
	}
	runMake := func(target string) string {
		cmd := exec.Command("make", "-C", clone, target)
		cmd.Env = env
		defer u.own()
		return u.succeeds(cmd)
	}

	u.sees(runMake("install"), "Installed Gatehouse in "+u.path(".local"))
	u.must(os.RemoveAll(filepath.Join(clone, "bin")))
	record := strings.Fields(u.tool("cat", u.path(".local/lib/gatehouse/installed")))
	u.uses(u.path(".local"), func() {})
	// The archive replaces both programs under the running app.
	u.uses(u.path(".local"), func() { u.sees(u.run(script), "start it again") })

	u.write(".config/autostart/gatehouse.desktop", "Exec="+u.path(".local/bin/gatehouse-tray")+" --login\n")
	notData := func(name string) bool {
		return !strings.Contains(name+"/", ".local/share/gatehouse/") && !strings.Contains(name, ".config/gatehouse")
	}
	data := slices.DeleteFunc(u.files(), notData)
	u.sees(runMake("uninstall"), "no longer starts at login", u.path(".config/gatehouse"))
	if left := slices.DeleteFunc(u.files(), notData); !slices.Equal(left, data) {
		t.Errorf("the data was %q, and is %q", data, left)
	}
	for _, name := range append(record, "../.config/autostart/gatehouse.desktop") {
		if _, err := os.Lstat(u.path(".local/" + name)); err == nil && name != "share/" {
			t.Errorf("%s was left behind", name)
		}
	}
}

//go:build dist

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// smallMSI builds an installer of one file, named for its version.
func smallMSI(t *testing.T, v version) string {
	t.Helper()
	r := &release{version: v, time: time.Unix(1_700_000_000, 0), root: "..", work: t.TempDir()}
	path, err := r.buildMSI([]file{{name: v.msi() + ".txt", source: "../NOTICE"}})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTwoMSIsOfOneVersionAreEqual(t *testing.T) {
	artefactOf(t, "msi", "*.msi")
	first, _ := os.ReadFile(smallMSI(t, version{major: 1}))
	second, _ := os.ReadFile(smallMSI(t, version{major: 1}))
	if len(first) == 0 || !bytes.Equal(first, second) {
		t.Error("they differ")
	}
}

func TestTheMSIUnderWine(t *testing.T) {
	msi := artefactOf(t, "msi", "*.msi")
	w := newWine(t)
	const folder = "Program Files/Gatehouse/"
	apps := func() int {
		return strings.Count(w.registry(`HKLM\Software\Microsoft\Windows\CurrentVersion\Uninstall`), "DisplayName    REG_SZ    Gatehouse")
	}
	checkInstalled := func(want bool) {
		t.Helper()
		// Wine puts it in the user's own menu, even when installing for all.
		shortcuts, _ := filepath.Glob(filepath.Join(w.drive, "users/*/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Gatehouse.lnk"))
		for part, got := range map[string]bool{
			"the folder":        w.has(folder),
			"the tray app":      w.has(folder + "gatehouse-tray.exe"),
			"the licences":      w.has(folder + "THIRD-PARTY-LICENSES.txt"),
			"the shortcut":      len(shortcuts) > 0,
			"the entry in Apps": apps() > 0,
			"the entry in PATH": strings.Contains(w.registry(`HKLM\System\CurrentControlSet\Control\Session Manager\Environment`), `Files\Gatehouse`),
		} {
			if got != want {
				t.Errorf("%s is there: %t, want %t", part, got, want)
			}
		}
	}
	msiexec := func(verb, path string) {
		w.expect(0, "", "", "msiexec", verb, "Z:"+strings.ReplaceAll(path, "/", `\`), "/qn")
	}

	msiexec("/i", msi)
	checkInstalled(true)
	w.expect(0, "Windows Credential Manager", "", `C:\Program Files\Gatehouse\gatehouse.exe`, "doctor")
	w.expect(0, "gatehouse-tray ", "", `C:\Program Files\Gatehouse\gatehouse-tray.exe`, "--version")
	w.write("home/policies/mine.toml", "version = 1\n")
	msiexec("/x", msi)
	checkInstalled(false)
	if !w.has("home/policies/mine.toml") {
		t.Error("the person's policy is gone")
	}

	older := smallMSI(t, version{major: 1})
	msiexec("/i", older)
	for _, v := range []version{{major: 1, minor: 1}, {major: 1, minor: 1, commits: 5}} {
		msiexec("/i", smallMSI(t, v))
		if files, _ := filepath.Glob(filepath.Join(w.drive, folder, "*")); len(files) != 1 || !w.has(folder+v.msi()+".txt") || apps() != 1 {
			t.Errorf("the upgrade to %s left %q, and %d entries in Apps", v.msi(), files, apps())
		}
	}
	if _, exit := w.host("", "wine", "msiexec", "/i", "Z:"+strings.ReplaceAll(older, "/", `\`), "/qn"); exit == 0 || w.has(folder+"1.0.0.0.txt") {
		t.Error("an older version was installed over a newer")
	}
}

//go:build dist && linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTheDebPassesLintian(t *testing.T) {
	deb := artefactOf(t, "deb", "*.deb")
	t.Log(newLinuxUser(t).tool("lintian", "--allow-root", "--fail-on", "error", deb))
}

func TestTheDebInstallsRunsAndUninstalls(t *testing.T) {
	deb, u := artefactOf(t, "deb", "*.deb"), newLinuxUser(t)
	if os.Getuid() != 0 {
		t.Skip("only root can install a package")
	}
	if exec.Command("dpkg", "--status", "gatehouse").Run() == nil {
		t.Skip("Gatehouse is installed on this machine, and the test would remove it")
	}
	t.Cleanup(func() { u.tool("dpkg", "--purge", "gatehouse") })
	u.tool("dpkg", "--install", deb)
	installed := strings.Fields(u.tool("dpkg", "--listfiles", "gatehouse"))
	version := strings.ReplaceAll(u.tool("dpkg-query", "--show", "--showformat=${Version}", "gatehouse"), "~", "-")
	u.sees(u.run("/usr/bin/gatehouse-tray", "--version"), version)
	u.sees(u.run("bash", "-c", ". /usr/share/bash-completion/completions/gatehouse; complete -p gatehouse"), "__start_gatehouse")
	u.sees(u.run("zsh", "-fc", "autoload compinit; compinit -D; print $_comps[gatehouse]"), "_gatehouse")
	u.sees(u.run("fish", "-c", "complete -C 'gatehouse policy ex'"), "explain")
	u.uses("/usr", func() {})

	data := u.files()
	u.sees(u.tool("dpkg", "--purge", "gatehouse"), ".local/share/gatehouse")
	u.hasOnly(data)
	for _, path := range installed {
		if _, err := os.Lstat(path); err == nil && strings.Contains(path, "gatehouse") {
			t.Errorf("%s was left behind", path)
		}
	}
}

func TestTheRPMHasItsFilesAndRequirements(t *testing.T) {
	rpm, u := artefactOf(t, "rpm", "*.rpm"), newLinuxUser(t)
	query := func(args ...string) string {
		return u.tool("rpm", append([]string{"--dbpath", u.path("rpm"), "--nosignature", "-qp", rpm}, args...)...)
	}
	u.sees(query("--queryformat", `[%{FILEMODES:perms} %{FILEUSERNAME} %{FILENAMES}\n]`),
		"-rwxr-xr-x root /usr/bin/gatehouse\n", "-rwxr-xr-x root /usr/bin/gatehouse-tray\n", "-rw-r--r-- root /usr/"+desktopEntry,
		"/man1/gatehouse.1.gz", "/man1/gatehouse-tray.1.gz", "/48x48/apps/", "/scalable/apps/", "/sbom.cdx.json",
		"/completions/gatehouse", "/site-functions/_gatehouse", "/gatehouse.fish")
	u.sees(query("--licensefiles"), "/LICENSE", "/THIRD-PARTY-LICENSES.txt")
	u.sees(query("--requires"), "libc.so.6(GLIBC_2.", "libX11.so.6()(64bit)", "libXrandr.so.2()(64bit)", "libGL")
	u.sees(query("--recommends"), "gnome-keyring", "chromium")
	u.sees(query("--changelog"), "Built from commit")
}

// smallPackage packs one small file as the real ones are packed.
func (u linuxUser) smallPackage(format string) string {
	root, err := filepath.Abs("..")
	u.must(err)
	r := &release{version: version{major: 1}, time: time.Unix(1.7e9, 0).UTC(), root: root, work: u.TempDir()}
	p, err := r.newLinuxPackage(format)
	u.must(err)
	fill := map[string]func([]file, sharedLibraries) (string, error){"deb": p.deb, "rpm": p.rpm}[format]
	_, err = fill([]file{{name: "bin/gatehouse", source: filepath.Join(root, "NOTICE")}}, sharedLibraries{glibc: "2.34"})
	u.must(err)
	path := filepath.Join(r.work, "small."+format)
	u.must(p.pack(path))
	return path
}

func TestPackagesAreSignedWithTheTeamsKey(t *testing.T) {
	u := newLinuxUser(t)
	t.Setenv(openPGPKeyVariable, "")
	unsigned := u.smallPackage("rpm")
	t.Cleanup(func() { u.run("gpgconf", "--kill", "gpg-agent") })
	u.run("sh", "-ec", `gpg="gpg --batch --pinentry-mode loopback --passphrase sesame"
		$gpg --quick-generate-key 'Test <test@example.invalid>' rsa2048 sign never
		$gpg --armor --export-secret-keys >secret.asc; $gpg --armor --export >public.asc`)
	t.Setenv(openPGPKeyVariable, u.path("secret.asc"))

	t.Setenv(openPGPPasswordVariable, "wrong")
	if err := packageTarget("rpm", nil).check(&release{root: "..", work: t.TempDir()}); err == nil || !strings.Contains(err.Error(), openPGPPasswordVariable) {
		t.Errorf("a wrong password gave %v", err)
	}
	t.Setenv(openPGPPasswordVariable, "sesame")
	u.tool("cp", u.smallPackage("deb"), u.smallPackage("rpm"), u.home)
	u.tool("cp", unsigned, u.path("unsigned.rpm"))
	u.own()

	const checkRPM = `rpm --dbpath "$PWD/rpm" -K `
	u.run("sh", "-ec", `rpm --dbpath "$PWD/rpm" --import public.asc; ar x small.deb`)
	u.sees(u.run("sh", "-c", checkRPM+"small.rpm"), "signatures OK")
	if said := u.run("sh", "-c", checkRPM+"unsigned.rpm"); strings.Contains(said, "signatures") {
		t.Errorf("with no key: %s", said)
	}
	const checkDeb = "cat debian-binary control.tar.gz data.tar.gz | gpg --verify _gpgorigin -"
	u.sees(u.run("sh", "-c", checkDeb), "Good signature")

	for _, name := range []string{"small.rpm", "data.tar.gz"} {
		content, err := os.ReadFile(u.path(name))
		u.must(err)
		content[len(content)-20] ^= 1
		u.write(name, string(content))
	}
	u.sees(u.run("sh", "-c", "! "+checkRPM+"small.rpm"), "NOT OK")
	u.sees(u.run("sh", "-c", "! "+checkDeb), "BAD signature")
}

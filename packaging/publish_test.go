package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gatehouse/internal/signature"
)

// publishOne makes a release of one file, and returns the names in dist and the summary.
func publishOne(t *testing.T, root, dist, base string) (names, summary string) {
	t.Helper()
	r, err := newRelease(root, dist)
	if err != nil {
		t.Fatal(err)
	}
	defer r.close()
	putFile(t, r.name(base, ".zip", r.signsChecksums()), "content")
	var said strings.Builder
	if err := r.publish(&said); err != nil {
		t.Fatal(err)
	}
	found, _, err := checksums(dist)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(found, " "), said.String()
}

func TestAReleaseReplacesTheLastAndSaysWhatIsSigned(t *testing.T) {
	root, git := newCheckout(t)
	git("tag v1.2.3")
	dist := filepath.Join(t.TempDir(), "dist")
	public, private, err := signature.Generate("")
	if err != nil {
		t.Fatal(err)
	}
	key, err := signature.ParsePublicKey(public)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(minisignKeyVariable, putFile(t, filepath.Join(t.TempDir(), "key"), string(private)))
	names, summary := publishOne(t, root, dist, "gatehouse-a")
	if names != "SHA256SUMS SHA256SUMS.minisig gatehouse-a.zip" || !strings.Contains(summary, "Signed:\n  gatehouse-a.zip") {
		t.Fatalf("with a key: %s\n%s", names, summary)
	}
	list := filepath.Join(dist, "SHA256SUMS")
	comment, err := signature.VerifiedComment(key, strings.NewReader(contentOf(t, list)), []byte(contentOf(t, list+".minisig")))
	if err != nil || comment != "Gatehouse 1.2.3 file:SHA256SUMS" {
		t.Errorf("the signature: %q, %v", comment, err)
	}

	t.Setenv(minisignKeyVariable, "")
	names, summary = publishOne(t, root, dist, "gatehouse-b")
	if names != "SHA256SUMS-unsigned gatehouse-b-unsigned.zip" || !strings.Contains(summary, "Not signed:\n  gatehouse-b") || strings.Contains(summary, "Signed:") {
		t.Errorf("without a key: %s\n%s", names, summary)
	}

	for _, unusable := range []string{string(private), putFile(t, filepath.Join(t.TempDir(), "key"), string(public)), t.TempDir()} {
		t.Setenv(minisignKeyVariable, unusable)
		_, err := newRelease(root, dist)
		if err == nil || !strings.Contains(err.Error(), minisignKeyVariable) || strings.Contains(err.Error(), strings.Split(string(private), "\n")[1]) {
			t.Errorf("an unusable key: %v", err)
		}
	}
}

func TestAFolderOfOtherFilesIsNotReplaced(t *testing.T) {
	for _, name := range []string{"dist/notes.txt", "dist/gatehouse-1.zip/main.go", "dist/gatehouse.key", "dist/gatehouse-tray", "dist.partial/notes.txt"} {
		folder := t.TempDir()
		mine := putFile(t, filepath.Join(folder, name), "mine")
		if _, err := stage(filepath.Join(folder, "dist")); err == nil || contentOf(t, mine) != "mine" {
			t.Errorf("%s: %v", name, err)
		}
	}
	r := &release{out: t.TempDir(), dist: t.TempDir()}
	mine := putFile(t, filepath.Join(r.dist, "notes.txt"), "mine")
	if err := r.publish(io.Discard); err == nil || contentOf(t, mine) != "mine" {
		t.Errorf("a file that came during the build: %v", err)
	}
}

func TestToolsAreNotGivenThePasswords(t *testing.T) {
	t.Setenv(minisignPasswordVariable, "sesame")
	t.Setenv(openPGPPasswordVariable, "sesame")
	t.Setenv("OTHER", "kept")
	environment := strings.Join(new(release).command("tool").Env, "\n")
	if strings.Contains(environment, "=sesame") || !strings.Contains(environment, "OTHER=kept") {
		t.Error("a tool's environment has a password, or lacks the rest")
	}
}

func TestArchivesHoldNothingOfTheMachine(t *testing.T) {
	r := &release{time: time.Unix(1800000000, 0).UTC()}
	for kind, write := range map[string]func(string, []file) error{"tar": r.writeTarGz, "zip": r.writeZip} {
		folder := t.TempDir()
		a := file{name: "top/bin/a", source: putFile(t, filepath.Join(folder, "a"), "a"), executable: true}
		b := file{name: "top/b", source: putFile(t, filepath.Join(folder, "b"), "b")}
		archive := func(files ...file) string {
			path := filepath.Join(t.TempDir(), "archive")
			if err := write(path, files); err != nil {
				t.Fatal(err)
			}
			return contentOf(t, path)
		}
		first := archive(a, b)
		if err := os.Chtimes(a.source, time.Unix(5, 0), time.Unix(5, 0)); err != nil {
			t.Fatal(err)
		}
		if err := os.Chmod(b.source, 0o777); err != nil {
			t.Fatal(err)
		}
		if archive(b, a) != first {
			t.Errorf("%s depends on order, times or modes", kind)
		}
		if a.executable = false; archive(a, b) == first {
			t.Errorf("%s does not mark a program", kind)
		}
		if write(filepath.Join(folder, "twice"), []file{a, a}) == nil {
			t.Errorf("%s took one name twice", kind)
		}
	}
}

func TestTargetsAreChosenByTheirFirstWords(t *testing.T) {
	if chosen, err := chooseTargets([]string{"cli-macos", "cli-macos-arm64"}); err != nil || len(chosen) != 2 {
		t.Errorf("%d targets, %v", len(chosen), err)
	}
	if _, err := chooseTargets([]string{"cli-mac"}); err == nil || !strings.Contains(err.Error(), "cli-macos-arm64") {
		t.Errorf("a wrong name: %v", err)
	}
}

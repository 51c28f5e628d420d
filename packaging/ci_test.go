//go:build linux

package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/internal/signature"
)

// A workflowJob has a folder for the runner's files, and in it a release of one file.
type workflowJob struct {
	t      *testing.T
	folder string
}

func newWorkflowJob(t *testing.T) workflowJob {
	j := workflowJob{t, t.TempDir()}
	if err := os.Mkdir(filepath.Join(j.folder, "dist"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(j.folder, "dist", "a b.dmg"), []byte("image"), 0o644); err != nil {
		t.Fatal(err)
	}
	return j
}

// run takes the steps of the workflow that sign, with verifier in the place of gatehouse.
func (j workflowJob) run(private []byte, public, verifier string) (string, error) {
	steps := exec.CommandContext(j.t.Context(), "sh", "-ec",
		`: >"$GITHUB_ENV"; ci/keys.sh DIST_MINISIGN_KEY; set -a; . "$GITHUB_ENV"; ci/checksums.sh "$RUNNER_TEMP/dist" "$0" "Gatehouse 1"`, verifier)
	steps.Env = []string{
		"PATH=" + os.Getenv("PATH"), "RUNNER_TEMP=" + j.folder, "GITHUB_ENV=" + filepath.Join(j.folder, "env"),
		"DIST_MINISIGN_KEY_BASE64=" + base64.StdEncoding.EncodeToString(private), "DIST_MINISIGN_PUBLIC_KEY=" + public,
	}
	return output(steps)
}

func (j workflowJob) made(name string) string {
	data, _ := os.ReadFile(filepath.Join(j.folder, "dist", name))
	return string(data)
}

func TestWorkflowSignsOneList(t *testing.T) {
	if _, err := exec.LookPath("minisign"); err != nil && os.Getenv("GATEHOUSE_TEST_ALL") == "" {
		t.Skip(err)
	}
	public, private, err := signature.Generate("")
	if err != nil {
		t.Fatal(err)
	}
	key, err := signature.ParsePublicKey(public)
	if err != nil {
		t.Fatal(err)
	}
	list := fmt.Sprintf("%x  a b.dmg\n", sha256.Sum256([]byte("image")))

	j := newWorkflowJob(t)
	if _, err := j.run(nil, "", "false"); err != nil || j.made("SHA256SUMS-unsigned") != list || j.made("SHA256SUMS") != "" {
		t.Errorf("without keys: %v", err)
	}
	if said, err := j.run(private, key.String(), "echo"); err != nil || !strings.Contains(said, "a b.dmg --key "+key.String()) || j.made("SHA256SUMS") != list {
		t.Fatalf("with keys: %v, %s", err, said)
	}
	if comment, err := signature.VerifiedComment(key, strings.NewReader(list), []byte(j.made("SHA256SUMS.minisig"))); err != nil || signature.NamedFile(comment) != checksumsName {
		t.Errorf("the signature: %q, %v", comment, err)
	}
	if _, err := j.run(private, key.String(), "false"); err == nil {
		t.Error("a file that did not verify was let through")
	}
	if _, err := j.run(nil, key.String(), "true"); err == nil {
		t.Error("a team with a public key got an unsigned release")
	}
}

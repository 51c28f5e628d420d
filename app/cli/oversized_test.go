package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

func TestAnOversizedFileIsABadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gatehouse.toml")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 50_000_000); err != nil {
		t.Fatal(err)
	}
	_, err := textfile.Read(path, policies.MaxFileSize)
	if err == nil || !strings.Contains(err.Error(), "shorten it") || exitCode(err) != exitUsage {
		t.Errorf("%v, exit code %d", err, exitCode(err))
	}
}

package chrome

import (
	"errors"
	"os/exec"
)

// Find returns the browser to run: the configured one, or one that is installed.
func Find(configured string) (string, error) {
	if configured != "" {
		return exec.LookPath(configured)
	}
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser", "microsoft-edge"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chrome, Chromium or Edge was found: install one, or set path under [browser] in gatehouse.toml")
}

// Package editor opens a file in the person's text editor. It never asks the system to
// "open" the file, which has no program for .toml or might run it.
package editor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// grace is how long an editor has to fail. One that still runs then is taken to be open.
const grace = 2 * time.Second

// Open shows a file in a text editor, and does not wait for that to be closed.
func Open(path string) error {
	path, err := filepath.Abs(path) // so that it cannot pass for an option
	if err != nil {
		return err
	}
	for _, editor := range editors(runtime.GOOS) {
		if starts(exec.Command(editor[0], append(editor[1:], path)...)) {
			return nil
		}
	}
	return errors.New("no text editor could be started")
}

// editors lists the commands to try, the person's own choice first.
func editors(system string) [][]string {
	switch system {
	case "darwin":
		return [][]string{{"/usr/bin/open", "-t"}, {"/usr/bin/open", "-e"}}
	case "windows":
		return [][]string{{"notepad.exe"}}
	}
	var commands [][]string
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	chosen, err := exec.CommandContext(ctx, "xdg-mime", "query", "default", "text/plain").Output()
	if entry := strings.TrimSpace(string(chosen)); err == nil && entry != "" && !needsTerminal(entry) {
		commands = append(commands, []string{"gtk-launch", entry})
	}
	for _, name := range strings.Fields("gnome-text-editor gedit kate kwrite mousepad xed pluma featherpad cosmic-edit leafpad geany code") {
		commands = append(commands, []string{name})
	}
	return commands
}

// needsTerminal spots an editor such as Vim, which is the default only because it is installed.
func needsTerminal(entry string) bool {
	data, _ := os.ReadFile(filepath.Join("/usr/share/applications", filepath.Base(entry)))
	return strings.Contains(string(data), "\nTerminal=true")
}

func starts(command *exec.Cmd) bool {
	if command.Start() != nil {
		return false
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		return err == nil
	case <-time.After(grace):
		return true
	}
}

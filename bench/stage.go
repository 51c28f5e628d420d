package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"gatehouse/app/home"
	"gatehouse/vault"
)

// rowTime ends the programs of a row that hangs.
const rowTime = 10 * time.Minute

// A stage is one row's temporary home, and all that was started in it.
type stage struct {
	ctx     context.Context
	program string
	dir     string
	home    home.Home
	closers []func()
}

func newStage(ctx context.Context, program string) (s *stage, err error) {
	s = &stage{}
	if s.program, err = filepath.Abs(program); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return nil, err
	}
	s.onClose(func() { _ = os.RemoveAll(s.dir) })
	if s.home, err = home.At(filepath.Join(s.dir, "home")); err == nil {
		err = s.home.Create()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.onClose(func() { _ = s.awaitNoCore() }) // only so that the home can be removed
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithTimeout(ctx, rowTime)
	s.onClose(cancel)
	return s, nil
}

func (s *stage) onClose(closer func()) { s.closers = append(s.closers, closer) }

func (s *stage) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// command gives every program the same surroundings: no display, no keychain,
// no proxy, and none of the person's files.
func (s *stage) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, program, args...)
	command.Dir, command.Stderr = s.dir, os.Stderr
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		home.Variable + "=" + s.home.Data,
		vault.KeyFileVariable + "=" + filepath.Join(s.dir, "key"),
	}
	for _, name := range []string{"HOME", "TMPDIR", "USERPROFILE", "TEMP"} {
		command.Env = append(command.Env, name+"="+s.dir)
	}
	if runtime.GOOS != "linux" {
		// Elsewhere, only a remote login counts as having no desktop.
		command.Env = append(command.Env, "SSH_CONNECTION=bench")
	}
	return command
}

// gatehouse is `gatehouse mcp`, which starts a core that ends with it.
func (s *stage) gatehouse() *exec.Cmd { return s.command(s.program, "mcp") }

// session starts an MCP server that lasts as long as the stage.
func (s *stage) session(server *exec.Cmd) (*client, error) {
	c, err := connect(server)
	if err == nil {
		s.onClose(c.close)
	}
	return c, err
}

// awaitNoCore returns once no core holds the home.
func (s *stage) awaitNoCore() error {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	lock := flock.New(s.home.Lock())
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait for the last core to end: %w", err)
	}
	return lock.Close()
}

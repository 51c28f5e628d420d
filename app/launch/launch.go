// Package launch starts a core as a process of its own, for a caller that must
// not host one itself.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"gatehouse/app/control"
	"gatehouse/app/home"
	"gatehouse/app/task"
	"gatehouse/internal/plain"
)

const (
	// startWait is how long a core may take to open its socket.
	startWait = 20 * time.Second
	// headlessTries allows for a core that loses the race to one that is just ending.
	headlessTries = 3
	// BackgroundFlag tells `serve` and the tray app that nobody started them by hand.
	BackgroundFlag = "--background"
)

// Join joins the home's core. If none is running it starts one: the tray app
// where there is a desktop, else a core that ends with its last client.
func Join(ctx context.Context, h home.Home, options *task.Options) (*control.Client, error) {
	client, err := control.Dial(ctx, h, options)
	if !errors.Is(err, control.ErrNoCore) {
		return client, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	env := environment(h)
	if tray, found := Beside("gatehouse-tray"); found && hasDesktop(env) {
		// A desktop that does not work is no reason to leave the agent without a core.
		if client, err := start(ctx, h, options, env, tray, BackgroundFlag); err == nil {
			return client, nil
		}
	}
	for range headlessTries {
		if client, err = start(ctx, h, options, env, self, "serve", "--ask=deny", BackgroundFlag); !errors.Is(err, errExited) {
			break
		}
	}
	return client, err
}

// Beside returns the path of the named program in this program's own folder.
func Beside(name string) (path string, found bool) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", false
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path = filepath.Join(filepath.Dir(self), name)
	_, err = os.Stat(path)
	return path, err == nil
}

var errExited = errors.New("the core did not start")

// start runs a program that hosts a core, and joins whichever core comes up.
func start(ctx context.Context, h home.Home, options *task.Options, env []string, program string, args ...string) (*control.Client, error) {
	if err := h.CreateRun(); err != nil {
		return nil, err
	}
	logPath := filepath.Join(h.Run(), "core.log")
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	// The core outlives this process, so it gets none of the client's pipes or its folder.
	command := exec.Command(program, args...)
	command.Env, command.Stderr, command.Dir = env, log, h.Run()
	detach(command)
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = command.Wait() // its log says more than its exit code
	}()

	began := time.Now()
	for ended := false; ; {
		client, err := control.Dial(ctx, h, options)
		switch {
		case !errors.Is(err, control.ErrNoCore):
			return client, err
		case ended:
			said, _ := os.ReadFile(logPath) // without it, the error is only less helpful
			return nil, fmt.Errorf("%w: %s", errExited, plain.Text(plain.Clip(strings.TrimSpace(string(said)), 2000)))
		case time.Since(began) > startWait:
			return nil, fmt.Errorf("the core did not start within %s; see %s", startWait, logPath)
		}
		select {
		case <-exited:
			ended = true
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(time.Millisecond + time.Since(began)/20):
		}
	}
}

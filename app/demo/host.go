package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"gatehouse/app/ask"
	"gatehouse/app/control"
	"gatehouse/app/core"
	"gatehouse/app/home"
	"gatehouse/app/launch"
	"gatehouse/internal/plain"
)

const (
	trayStartWait = 20 * time.Second
	trayEndWait   = 5 * time.Second
)

// approver is where questions go.
type approver int

const (
	nobody approver = iota
	terminal
	dialog
)

// host is the running core, in this process or in the tray app.
type host struct {
	approver approver
	done     <-chan struct{}
	stop     func() // returns once the core has ended
}

// startHost starts the core with the best approver at hand, and says which that is.
func startHost(ctx context.Context, s *screen, h home.Home, options Options) (*host, error) {
	if options.Unattended {
		s.fact("Questions", "nobody is asked (--unattended), so ask means deny.")
		return hostHere(h, options, nobody)
	}
	why := "there is no display"
	if tray, found := launch.Beside("gatehouse-tray"); launch.HasDesktop() && !found {
		why = "there is no gatehouse-tray beside this program"
	} else if launch.HasDesktop() {
		started, err := hostInTray(ctx, h, tray)
		if err == nil {
			s.fact("Questions", "you are the seller, and will be asked in a dialog.")
			return started, nil
		} else if ctx.Err() != nil {
			return nil, err
		}
		why = fmt.Sprintf("the tray app did not come up (%v)", err)
	}
	if !isTerminal(options.In) {
		s.fact("Questions", "nobody is asked, so ask means deny: there is no terminal, and "+why+".")
		return hostHere(h, options, nobody)
	}
	s.fact("Questions", "you are the seller, and will be asked in this terminal, since "+why+".")
	return hostHere(h, options, terminal)
}

func hostHere(h home.Home, options Options, by approver) (*host, error) {
	hosted, err := core.Start(core.Options{Home: h, Approver: by == terminal, Terminal: true, Notice: func(message string) {
		fmt.Fprintln(options.ErrOut, "gatehouse:", plain.Text(message))
	}})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	if by == terminal {
		go ask.Terminal{In: options.In, Out: options.ErrOut, Width: widthOf(options.ErrOut)}.Serve(ctx, hosted.Questions())
	}
	return &host{approver: by, done: hosted.Done(), stop: func() {
		cancel()
		hosted.Close()
	}}, nil
}

func hostInTray(ctx context.Context, h home.Home, program string) (*host, error) {
	life, end := context.WithCancel(context.Background())
	var said bytes.Buffer
	command := exec.CommandContext(life, program, launch.BackgroundFlag)
	command.Stderr, command.WaitDelay = &said, trayEndWait
	command.Cancel = func() error {
		if command.Process.Signal(syscall.SIGTERM) != nil {
			return command.Process.Kill() // Windows has no gentler way
		}
		return nil
	}
	if err := command.Start(); err != nil {
		end()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // what it said tells more than its exit code
		close(exited)
	}()
	tray := &host{approver: dialog, done: exited, stop: func() {
		end()
		<-exited
	}}
	if err := awaitCore(ctx, h, exited); err != nil {
		tray.stop()
		if first, _, _ := strings.Cut(strings.TrimSpace(said.String()), "\n"); first != "" {
			err = fmt.Errorf("%w: %s", err, plain.Clip(first, 200))
		}
		return nil, err
	}
	return tray, nil
}

func awaitCore(ctx context.Context, h home.Home, exited <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, trayStartWait)
	defer cancel()
	for {
		if client, err := control.Dial(ctx, h, nil); err == nil {
			client.Close()
			return nil
		}
		select {
		case <-exited:
			return errors.New("it exited")
		case <-ctx.Done():
			return fmt.Errorf("it did not answer within %s", trayStartWait)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// bridgeCommand is `gatehouse mcp`, as an MCP client would start it.
func bridgeCommand(h home.Home) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self, "mcp")
	// In a session with no display, a bridge that loses its core starts no tray app to outlive the demo.
	command.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+h.Run(), "DISPLAY=", "WAYLAND_DISPLAY=")
	return command, nil
}

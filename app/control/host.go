package control

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Host is what a core says of the program that hosts it.
type Host struct {
	// Window is set for the tray app.
	Window bool `json:"window,omitempty"`
	// Background is set if nobody started it by hand.
	Background bool `json:"background,omitempty"`
	Approver   bool `json:"approver,omitempty"`
	Tasks      int  `json:"tasks,omitempty"`
}

// Host asks what hosts the core.
func (c *Client) Host(ctx context.Context) (Host, error) {
	got, err := c.exchange(ctx, request{Method: methodHost})
	return got.Host, err
}

// Show asks the tray app to open its window. It may decline, and does not say so.
func (c *Client) Show(ctx context.Context) error {
	_, err := c.exchange(ctx, request{Method: methodShow})
	return err
}

// EndHost ends the core's process, as any program of the same user could. This is the
// system's doing and no call of the socket, so it is of no use to a caller that can
// reach only that. It returns once the core has hung up.
func (c *Client) EndHost(ctx context.Context) error {
	select {
	case <-c.gone:
		return nil
	default:
	}
	pid, err := peerProcess(c.conn)
	if err == nil && (pid <= 1 || pid == os.Getpid()) {
		err = errors.New("it is not a process that this one may end")
	}
	var process *os.Process
	if err == nil {
		process, err = os.FindProcess(pid)
	}
	if err != nil {
		return fmt.Errorf("find the running Gatehouse: %w", err)
	}
	defer func() { _ = process.Release() }()
	// An answer now shows that the number has not passed to another process.
	if _, err = c.Host(ctx); errors.Is(err, ErrNotSent) || errors.Is(err, errCoreEnded) {
		return nil
	}
	if err == nil {
		err = process.Signal(endSignal)
	}
	if err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("end the running Gatehouse (process %d): %w", pid, err)
	}
	select {
	case <-c.gone:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("the running Gatehouse (process %d) has not ended: %w", pid, ctx.Err())
	}
}

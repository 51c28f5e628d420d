//go:build !windows

package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"gatehouse/app/home"
)

// maxSocketPath is what fits in a socket's address on Linux and macOS alike.
const maxSocketPath = 103

// socketPath is in the home, unless that is too long a path for a socket.
// TMPDIR is of no use for that, since MCP clients strip it.
func socketPath(h home.Home) string {
	path := filepath.Join(h.Run(), "core.sock")
	if len(path) <= maxSocketPath {
		return path
	}
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("/tmp/gatehouse-%d/%x.sock", os.Geteuid(), sum[:12])
}

// checkPrivate makes sure that nobody else can have put a socket in dir, or can reach one there.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 && ownedByUser(info) {
		info, err = os.Stat(dir)
	}
	if err != nil {
		return err
	}
	if !info.IsDir() || !ownedByUser(info) || info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("%s holds Gatehouse's socket, but another user owns it or can write to it: make it yours alone (chmod 700)", dir)
	}
	return nil
}

func ownedByUser(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

func listen(h home.Home) (net.Listener, error) {
	path := socketPath(h)
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := errors.Join(checkPrivate(dir), home.Restrict(dir)); err != nil {
		return nil, err
	}
	// The caller holds the lock, so a socket that is there was left by a crash.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func dial(ctx context.Context, h home.Home) (net.Conn, error) {
	path := socketPath(h)
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) {
		return nil, ErrNoCore
	}
	if err != nil {
		return nil, err
	}
	if err := checkPrivate(filepath.Dir(path)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// endSignal lets the core end its tasks cleanly.
const endSignal = syscall.SIGTERM

// peerProcess returns the process that listens at the other end, as the kernel knows it.
func peerProcess(conn net.Conn) (pid int, err error) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var uid int
	if failed := raw.Control(func(socket uintptr) { pid, uid, err = peerOf(int(socket)) }); failed != nil {
		return 0, failed
	}
	if err == nil && uid != os.Geteuid() {
		err = errors.New("it is another user's")
	}
	return pid, err
}

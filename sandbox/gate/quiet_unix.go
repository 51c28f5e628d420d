//go:build unix

package gate

import (
	"errors"
	"net"
	"syscall"
)

const canPeek = true

// isQuiet reports, without waiting, whether a connection is open and has nothing to be read.
func isQuiet(conn net.Conn) (quiet bool) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		var b [1]byte
		_, _, err := syscall.Recvfrom(int(fd), b[:], syscall.MSG_PEEK) // Go's sockets do not block
		quiet = errors.Is(err, syscall.EAGAIN)
	})
	return quiet && err == nil
}

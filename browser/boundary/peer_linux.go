package boundary

import (
	"encoding/binary"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// ofAnotherUser reports whether the kernel says that another user's program made
// a loopback connection. Some kernels and containers do not say.
func ofAnotherUser(conn net.Conn) bool {
	uid, known := peerUID(conn)
	return known && uid != os.Geteuid()
}

// peerUID asks sock_diag(7) about the socket at the other end.
func peerUID(conn net.Conn) (uid int, known bool) {
	peer, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	self, _ := conn.LocalAddr().(*net.TCPAddr)
	if !isTCP {
		return 0, false
	}
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, false
	}
	defer unix.Close(fd)

	// A struct nlmsghdr, and then a struct inet_diag_req_v2.
	message := make([]byte, unix.NLMSG_HDRLEN+56)
	binary.NativeEndian.PutUint32(message, uint32(len(message)))
	binary.NativeEndian.PutUint16(message[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(message[6:], unix.NLM_F_REQUEST)
	request := message[unix.NLMSG_HDRLEN:]
	request[0], request[1] = unix.AF_INET, unix.IPPROTO_TCP
	binary.BigEndian.PutUint16(request[8:], peer.AddrPort().Port())
	binary.BigEndian.PutUint16(request[10:], self.AddrPort().Port())
	copy(request[12:], peer.IP.To4())
	copy(request[28:], self.IP.To4())
	binary.NativeEndian.PutUint64(request[48:], ^uint64(0)) // INET_DIAG_NOCOOKIE
	if unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}) != nil {
		return 0, false
	}

	const uidAt = unix.NLMSG_HDRLEN + 64 // in a struct inet_diag_msg
	reply := make([]byte, 1024)
	n, _, err := unix.Recvfrom(fd, reply, unix.MSG_DONTWAIT)
	if err != nil || n < uidAt+4 || binary.NativeEndian.Uint16(reply[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return 0, false
	}
	return int(binary.NativeEndian.Uint32(reply[uidAt:])), true
}

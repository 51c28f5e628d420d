//go:build !linux

package boundary

import "net"

// ofAnotherUser is false where the system does not say whose a connection is.
func ofAnotherUser(net.Conn) bool { return false }

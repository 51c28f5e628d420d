//go:build !unix

package gate

import "net"

// Here only a goroutine can watch an idle connection, so all reads are left to net/http.
const canPeek = false

func isQuiet(net.Conn) bool { return false }

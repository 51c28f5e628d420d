package fleet

import (
	"net"
	"strings"
	"testing"
)

func TestAFailedConnectionNamesItsAddressOnce(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	_, err = newMachine(t, "postgres://ann@"+listener.Addr().String()+"/gatehouse").Today(t.Context())
	if err == nil || !strings.Contains(err.Error(), "cannot be reached") || strings.Count(err.Error(), "127.0.0.1") != 1 {
		t.Errorf("got %v", err)
	}
}

package boundary

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/gate"
)

// client is one connection to the proxy.
type client struct {
	net.Conn
	limit  io.LimitedReader
	reader *bufio.Reader
}

func newClient(conn net.Conn) *client {
	c := &client{Conn: conn, limit: io.LimitedReader{R: conn}}
	c.reader = bufio.NewReader(&c.limit)
	return c
}

// readRequest reads a request's head, and the URL that it is for. That of a CONNECT has the scheme https.
func (c *client) readRequest() (*http.Request, *policies.URL, error) {
	c.limit.N = gate.MaxHeaderSize + policies.MaxURLSize
	request, err := http.ReadRequest(c.reader)
	if c.limit.N = math.MaxInt64; err != nil {
		return nil, nil, err
	}
	address := request.RequestURI
	switch {
	case request.Method != http.MethodConnect && strings.HasPrefix(address, "http://") && len(request.TransferEncoding) == 0:
	case request.Method == http.MethodConnect && request.URL.Port() != "" && !strings.ContainsAny(address, `/\?#@`):
		address = "https://" + address
	default:
		return nil, nil, errors.New("not a request that Chrome sends to a proxy")
	}
	url, err := policies.ParseURL(address)
	return request, url, err
}

func (c *client) forbid() {
	_, _ = io.WriteString(c, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
}

func (c *client) acceptTunnel() error {
	_, err := io.WriteString(c, "HTTP/1.1 200 OK\r\n\r\n")
	return err
}

// readHello reads the start of a TLS handshake, and returns it if it is that of
// an HTTP client for the host. WebRTC's TURN asks for a tunnel in the same words
// as a request does, but it speaks no TLS, or offers no HTTP.
func (c *client) readHello(host string) (hello []byte, ok bool) {
	var read bytes.Buffer
	_ = tls.Server(deaf{c.Conn, io.TeeReader(c.reader, &read)}, &tls.Config{ // it fails, having read the hello
		MinVersion: tls.VersionTLS12,
		GetConfigForClient: func(info *tls.ClientHelloInfo) (*tls.Config, error) {
			ok = slices.Contains(info.SupportedProtos, "http/1.1") && (info.ServerName == "" || info.ServerName == strings.TrimRight(host, "."))
			return nil, io.EOF
		},
	}).Handshake()
	return read.Bytes(), ok
}

// deaf is a connection that is read through a reader, and on which nothing is written.
type deaf struct {
	net.Conn
	reader io.Reader
}

func (d deaf) Read(p []byte) (int, error) { return d.reader.Read(p) }
func (deaf) Write([]byte) (int, error)    { return 0, io.ErrClosedPipe }

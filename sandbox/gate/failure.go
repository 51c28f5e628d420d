package gate

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"strings"

	"gatehouse/sandbox/fault"
)

// describe words an error of the network or of net/http for an agent.
func describe(err error) *fault.Error {
	if bad, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.New(fault.Network, "the server's TLS certificate is not trusted (%v); check the host's name, or ask the person to add its authority to the system's", bad.Err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.New(fault.Network, "the server closed the connection before its reply was complete; try later")
	}
	if text := err.Error(); strings.Contains(text, "headers exceeded") || strings.Contains(text, "header list larger") {
		return fault.New(fault.Limit, "the reply's headers are larger than the limit of %d KiB, so this URL cannot be read", MaxHeaderSize>>10)
	}
	return fault.New(fault.Network, "the request failed (%s); check the URL, or try later", cause(err))
}

// cause leaves out whatever net/http quotes of a reply. A quotation may be cut
// or escaped so that a secret in it is no longer recognised.
func cause(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Err != nil {
		err = op.Err
	}
	text := err.Error()
	if strings.Contains(text, "malformed") {
		return "the reply is not valid HTTP"
	}
	text, _, _ = strings.Cut(text, `"`)
	return strings.TrimRight(text, " :[")
}

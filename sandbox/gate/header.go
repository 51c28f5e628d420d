package gate

import (
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"gatehouse/sandbox/fault"
)

// readHeader checks the caller's headers. Repeated ones are joined, as fetch
// joins them, so that no server can act on one that a check passed over.
func readHeader(pairs [][2]string) (http.Header, error) {
	header := make(http.Header, len(pairs))
	size := 0
	for _, pair := range pairs {
		name, value := pair[0], strings.Trim(pair[1], " \t")
		if size += len(name) + len(value) + len(": \r\n"); size > MaxHeaderSize {
			return nil, fault.New(fault.Invalid, "the headers are larger than the limit of %d KiB; send long data in the body", MaxHeaderSize>>10)
		}
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, fault.New(fault.Invalid, "%.60q is not a header's name; use letters, digits and hyphens", name)
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return nil, fault.New(fault.Invalid, "the header %.60s holds a line break or a control character; take it out", name)
		}
		folded := foldHeader(name)
		if err := checkHeaderName(name, folded); err != nil {
			return nil, err
		}
		// Code that was written for other clients often sets this, harmlessly.
		if folded != "accept-encoding" {
			header.Add(name, value)
		}
	}
	for name, values := range header {
		if len(values) > 1 {
			separator := ", "
			if name == "Cookie" {
				separator = "; "
			}
			header.Set(name, strings.Join(values, separator))
		}
	}
	return header, nil
}

// foldHeader spells a name as the laxest server reads it: CGI and its heirs
// cannot tell one punctuation mark from another.
func foldHeader(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
}

func checkHeaderName(name, folded string) error {
	switch {
	case isGatesHeader(folded):
		return fault.New(fault.Invalid, "the header %.60s is Gatehouse's to set; leave it out", name)
	case folded == "content-encoding":
		return fault.New(fault.Invalid, "a body with a Content-Encoding cannot be checked or shown to the person; send it uncompressed")
	case folded == "content-type" && !strings.EqualFold(name, folded):
		return fault.New(fault.Invalid, "servers differ on what the header %s means; write Content-Type", name)
	case isMethodHeader(folded):
		return methodOverride("the header " + name)
	case isTargetHeader(folded):
		return fault.New(fault.Denied, "the header %.60s can make a server act on another URL or for another client than the one that was decided on; leave it out", name)
	}
	return nil
}

// isGatesHeader reports whether a header governs the connection or the framing.
func isGatesHeader(folded string) bool {
	switch folded {
	case "host", "connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade",
		"http2-settings", "content-length", "expect", "proxy":
		return true
	}
	return strings.HasPrefix(folded, "proxy-")
}

func isMethodHeader(folded string) bool {
	switch strings.TrimPrefix(folded, "x-") {
	case "http-method", "method", "-method", "original-method", "forwarded-method":
		return true
	}
	return strings.HasSuffix(folded, "method-override")
}

func isTargetHeader(folded string) bool {
	switch folded {
	case "forwarded", "x-forwarded", "x-host", "x-real-ip", "x-middleware-subrequest", "x-envoy-original-path",
		"x-original-url", "x-original-uri", "x-original-host", "x-original-path", "x-rewrite-url",
		"x-override-url", "x-http-destinationurl", "x-http-host-override", "x-host-override", "x-http-path-override":
		return true
	}
	return strings.HasPrefix(folded, "x-forwarded-")
}

// findHeader returns the name under which header holds any spelling of name.
func findHeader(header http.Header, name string) (string, bool) {
	for have := range header {
		if len(have) == len(name) && foldHeader(have) == foldHeader(name) {
			return have, true
		}
	}
	return "", false
}

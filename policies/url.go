package policies

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxURLSize is the most bytes that a URL may have, as given and as sent.
const MaxURLSize = 64 << 10

// maxAuthoritySize bounds a host before it is converted to punycode, which takes quadratic time.
const maxAuthoritySize = 2048

var (
	errURLTooLong = fmt.Errorf("the URL is longer than the limit of %d bytes; send long data in the body", MaxURLSize)

	urlParser = whatwg.NewParser(
		whatwg.WithPreParseHostFunc(func(_ *whatwg.Url, host string) string {
			// The library also lets doubled brackets pass.
			if len(host) > maxAuthoritySize || strings.HasPrefix(host, "[[") || strings.HasSuffix(host, "]]") {
				return "<" // no host may hold this, so the parse fails
			}
			return host
		}),
	)
)

// URL is an http, https, ws or wss URL, read as a browser reads it. It is
// immutable, so the URL that was decided on is the one that is sent.
type URL struct {
	text                      string
	scheme, host, path, query string
	origin                    string
	port                      int
	addr                      netip.Addr
	userinfo                  bool
}

// ParseURL reads an absolute URL of at most MaxURLSize bytes.
func ParseURL(raw string) (*URL, error) {
	if len(raw) > MaxURLSize {
		return nil, errURLTooLong
	}
	if u := parseCanonical(raw); u != nil {
		return u, nil
	}
	return fromStandard(urlParser.Parse(raw))
}

// Resolve reads ref, such as a redirect's Location, relative to u.
func (u *URL) Resolve(ref string) (*URL, error) {
	if len(ref) > MaxURLSize {
		return nil, errURLTooLong
	}
	if next := parseCanonical(ref); next != nil {
		return next, nil
	}
	return fromStandard(urlParser.ParseRef(u.text, ref))
}

// fromStandard never quotes the URL in an error, since it may hold a secret.
func fromStandard(w *whatwg.Url, err error) (*URL, error) {
	if err != nil {
		return nil, describeURLError(err)
	}
	u := &URL{
		scheme: w.Scheme(), host: strings.Trim(w.Hostname(), "[]"), path: w.Pathname(), query: w.Query(),
		port: defaultPort(w.Scheme()), userinfo: w.Username() != "" || w.Password() != "",
	}
	if u.port == 0 {
		return nil, errors.New("the URL must begin with https://, http://, wss:// or ws://")
	}
	if u.host == "" {
		return nil, errors.New("the URL has no host")
	}
	if port, err := strconv.Atoi(w.Port()); err == nil {
		u.port = port
	}
	u.addr, _ = netip.ParseAddr(u.host) // stays invalid for a name
	u.origin = u.scheme + "://" + w.Host()
	u.text = u.origin + u.path
	if strings.Contains(w.Href(true), "?") {
		u.text += "?" + u.query
	}
	if len(u.text) > MaxURLSize {
		return nil, errURLTooLong
	}
	return u, nil
}

func describeURLError(err error) error {
	switch whatwgerrors.Type(err) {
	case whatwgerrors.MissingSchemeNonRelativeURL:
		return errors.New("the URL is not absolute; begin it with https://")
	case whatwgerrors.PortInvalid, whatwgerrors.PortOutOfRange:
		return errors.New("the URL's port is not a number from 0 to 65535")
	case whatwgerrors.HostMissing:
		return errors.New("the URL has no host")
	default:
		return errors.New("the URL's host is not a valid name or address")
	}
}

// defaultPort is 0 for a scheme that Gatehouse does not speak.
func defaultPort(scheme string) int {
	switch scheme {
	case "https", "wss":
		return 443
	case "http", "ws":
		return 80
	}
	return 0
}

// String is the URL as it is sent: with no user name, password or fragment.
func (u *URL) String() string { return u.text }

// HasUserinfo reports whether the URL came with a user name or a password.
func (u *URL) HasUserinfo() bool { return u.userinfo }

// Scheme is "http", "https", "ws" or "wss".
func (u *URL) Scheme() string { return u.scheme }

// Hostname is the host in lower-case ASCII, with no port and no brackets.
func (u *URL) Hostname() string { return u.host }

// Port is the URL's port, or else its scheme's.
func (u *URL) Port() int { return u.port }

// Origin is the scheme, host and port, with the scheme's own port left out.
func (u *URL) Origin() string { return u.origin }

// Path is the path as it is sent. It begins with a slash.
func (u *URL) Path() string { return u.path }

// Query is the query as it is sent, without its question mark.
func (u *URL) Query() string { return u.query }

// Addr returns the host, if that is an address and not a name.
func (u *URL) Addr() (netip.Addr, bool) { return u.addr, u.addr.IsValid() }

// name is the host as rules see it: a final dot names the same host.
func (u *URL) name() string { return strings.TrimRight(u.host, ".") }

func (u *URL) isWebSocket() bool { return u.scheme[0] == 'w' }

// isLoopback reports whether the host is this machine by its very spelling.
func (u *URL) isLoopback() bool { return u.addr.IsLoopback() || isLocalhost(u.name()) }

func isLocalhost(name string) bool {
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// Std returns a new net/url form of u, for which net/http writes exactly Path
// and Query. Do not pass it through its String method: that can re-escape it.
func (u *URL) Std() *url.URL {
	std := &url.URL{
		Scheme: u.scheme, Host: u.origin[len(u.scheme)+len("://"):],
		RawQuery: u.query, ForceQuery: u.query == "" && strings.HasSuffix(u.text, "?"),
	}
	if decoded, err := url.PathUnescape(u.path); err == nil {
		std.Path, std.RawPath = decoded, u.path
		if std.EscapedPath() == u.path {
			return std
		}
	}
	// Go would re-escape this path (it has a | or a stray %), so it goes as
	// opaque text. Where that text alone could be misread, as a host or by a
	// proxy of plain HTTP, the request line carries the whole URL, which every
	// HTTP/1.1 server must accept and HTTP/2 cuts back to the path.
	std.Opaque = u.path
	if strings.HasPrefix(u.path, "//") || defaultPort(u.scheme) == 80 {
		std.Opaque = "//" + std.Host + u.path
	}
	return std
}

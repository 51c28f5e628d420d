package policies

import (
	"net/netip"
	"strconv"
	"strings"
)

// parseCanonical reads a URL that the standard's parser would plainly leave as
// it is, as nearly every request's is, at a fraction of that parser's cost. It
// returns nil at the least doubt.
func parseCanonical(raw string) *URL {
	scheme, rest, _ := strings.Cut(raw, "://")
	slash := strings.IndexByte(rest, '/')
	if defaultPort(scheme) == 0 || slash <= 0 || slash > maxAuthoritySize {
		return nil
	}
	host, portText, hasPort := strings.Cut(rest[:slash], ":")
	path, query, _ := strings.Cut(rest[slash:], "?")
	if !isCanonicalText(path) || !isCanonicalText(query) || mayHaveDotSegment(path) {
		return nil
	}
	port := defaultPort(scheme)
	if hasPort {
		n, err := strconv.ParseUint(portText, 10, 16)
		if err != nil || portText[0] == '0' || int(n) == port {
			return nil
		}
		port = int(n)
	}
	var addr netip.Addr
	if !isCanonicalName(host) {
		var err error
		if addr, err = netip.ParseAddr(host); err != nil {
			return nil
		}
	}
	return &URL{
		text: raw, origin: raw[:len(raw)-len(rest)+slash],
		scheme: scheme, host: host, port: port, path: path, query: query, addr: addr,
	}
}

func isCanonicalText(s string) bool {
	for i := range len(s) {
		switch c := s[i]; c {
		case '"', '#', '\'', '<', '>', '\\', '^', '`', '{', '|', '}':
			return false
		default:
			if c <= ' ' || c > '~' {
				return false
			}
		}
	}
	return true
}

func mayHaveDotSegment(path string) bool {
	return strings.Contains(path, "/.") || strings.Contains(path, "/%2")
}

// isCanonicalName accepts lower-case names that are neither punycode nor a way to spell an address.
func isCanonicalName(host string) bool {
	for i := range len(host) {
		if c := host[i]; (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '.' {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && last[0] >= 'a' && !strings.Contains(host, "xn--")
}

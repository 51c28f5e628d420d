package policies

import (
	"slices"
	"strings"
)

// A path with more readings than this is refused, since it cannot be checked against them all.
const (
	maxReadings     = 256
	maxReadingBytes = 1 << 20
)

// rewrites are the things that one server or another does to a path before routing it.
var rewrites = []func(string) string{
	decodeOnce,
	func(path string) string { return strings.ReplaceAll(path, `\`, "/") },
	func(path string) string { return mapSegments(path, dropParameters) },
	func(path string) string { return mapSegments(path, dropWindowsEnding) },
	func(path string) string { return cutAtAny(path, "?#\x00") },
	func(path string) string { return cutAtAny(path, ";") },
	mergeSlashes,
	resolveDots,
}

// readings returns, as folded segments, every path that a chain of servers
// might take path for. It fails if there are too many.
func readings(path string) (all [][]string, ok bool) {
	if !strings.ContainsAny(path, `%;\`) && !strings.Contains(path, "//") &&
		!strings.Contains(path, "./") && !strings.HasSuffix(path, ".") {
		return [][]string{foldedSegments(path)}, true
	}
	paths, size := []string{path}, len(path)
	for i := 0; i < len(paths); i++ {
		for _, rewrite := range rewrites {
			if next := rewrite(paths[i]); !slices.Contains(paths, next) {
				paths, size = append(paths, next), size+len(next)
			}
		}
		if len(paths) > maxReadings || size > maxReadingBytes {
			return nil, false
		}
	}
	for _, p := range paths {
		all = append(all, foldedSegments(p))
	}
	return all, true
}

// foldedSegments splits a path, leaving out the differences of escaping, letter case and a final slash.
func foldedSegments(path string) []string {
	if path = strings.TrimRight(path, "/"); path == "" {
		return nil
	}
	segments := strings.Split(path[1:], "/")
	for i, segment := range segments {
		if segment = decodeFully(segment); !isASCII(segment) {
			segment = strings.ToUpper(segment) // brings letters such as ſ and ı to s and i
		}
		segments[i] = strings.ToLower(segment)
	}
	return segments
}

// exactSegments splits a path as it is sent. Only the case of hex digits is left out.
func exactSegments(path string) []string {
	if strings.Contains(path, "%") {
		b := []byte(path)
		for i := range b {
			if _, ok := escapeAt(b, i); ok {
				copy(b[i:], strings.ToUpper(path[i:i+3]))
			}
		}
		path = string(b)
	}
	return strings.Split(path[1:], "/")
}

// isOneSegment reports whether segment is still one named segment when decoded.
func isOneSegment(segment string) bool {
	decoded := decodeFully(segment)
	return !strings.ContainsAny(decoded, "/\\\x00") && strings.Trim(cutAtAny(decoded, ";?#"), ". ") != ""
}

// mayClimb reports whether decoding can bring a ".." out of segment.
func mayClimb(segment string) bool {
	for part := range strings.FieldsFuncSeq(decodeFully(segment), func(r rune) bool { return r == '/' || r == '\\' }) {
		if part = cutAtAny(part, ";?#\x00"); strings.Contains(part, "..") && strings.Trim(part, ". ") == "" {
			return true
		}
	}
	return false
}

func decodeOnce(s string) string {
	in := []byte(s)
	out := make([]byte, 0, len(in))
	for i := 0; i < len(in); i++ {
		if c, ok := escapeAt(in, i); ok {
			out = append(out, c)
			i += 2
		} else {
			out = append(out, in[i])
		}
	}
	return string(out)
}

// decodeFully undoes any number of layers of percent-encoding in one pass.
func decodeFully(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = append(out, s[i])
		for len(out) >= 3 {
			c, ok := escapeAt(out, len(out)-3)
			if !ok {
				break
			}
			out = append(out[:len(out)-3], c)
		}
	}
	return string(out)
}

// escapeAt returns the byte that a %XX at b[i] stands for.
func escapeAt(b []byte, i int) (byte, bool) {
	if b[i] != '%' || i+2 >= len(b) {
		return 0, false
	}
	high, highOK := hexDigit(b[i+1])
	low, lowOK := hexDigit(b[i+2])
	return high<<4 | low, highOK && lowOK
}

func hexDigit(c byte) (byte, bool) {
	switch lower := c | 0x20; {
	case '0' <= c && c <= '9':
		return c - '0', true
	case 'a' <= lower && lower <= 'f':
		return lower - 'a' + 10, true
	}
	return 0, false
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' })
}

func mapSegments(path string, change func(string) string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = change(segment)
	}
	return strings.Join(segments, "/")
}

func dropParameters(segment string) string { return cutAtAny(segment, ";") }

// dropWindowsEnding drops the final spaces and dots that Windows ignores in a file name.
func dropWindowsEnding(segment string) string {
	if name := strings.TrimRight(segment, ". "); name != "" {
		return name
	}
	return strings.TrimRight(segment, " ")
}

func cutAtAny(s, chars string) string {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return s[:i]
	}
	return s
}

func mergeSlashes(path string) string {
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return path
}

func resolveDots(path string) string {
	var kept []string
	for segment := range strings.SplitSeq(path[1:], "/") {
		switch segment {
		case ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			kept = append(kept, segment)
		}
	}
	return "/" + strings.Join(kept, "/")
}

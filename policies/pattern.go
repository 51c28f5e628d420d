package policies

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	methodWS = "WS"
	anyPort  = -1

	maxPatternSize = 2048
)

// knownMethods is a closed list, so that a misspelt method is an error and not a rule that never matches.
var knownMethods = []string{
	"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", methodWS, "QUERY", "TRACE", "CONNECT", "PURGE",
	"PROPFIND", "PROPPATCH", "MKCOL", "MKCALENDAR", "COPY", "MOVE", "LOCK", "UNLOCK", "REPORT", "SEARCH", "LINK", "UNLINK",
}

// dialect says which parts of a pattern a list leaves out.
type dialect uint8

const (
	originOptional dialect = 1 << iota // inside a service
	noMethods                          // GraphQL endpoints
)

// pattern is one parsed METHODS ORIGIN[/PATH].
type pattern struct {
	text      string // as the person wrote it
	canonical string
	methods   []string // nil for *
	scheme    string   // empty if the origin is left out
	site      site
	path      string // escaped as in a URL; /** if it is left out
}

// site is a host and port as a pattern spells them.
type site struct {
	host string // a name, an address, *.name or *
	port int    // or anyPort
}

func (s site) spell(impliedPort int) string {
	host := s.host
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	switch s.port {
	case impliedPort:
		return host
	case anyPort:
		return host + ":*"
	}
	return host + ":" + strconv.Itoa(s.port)
}

func parsePattern(text string, d dialect) (*pattern, error) {
	if len(text) > maxPatternSize {
		return nil, fmt.Errorf("it is longer than the limit of %d bytes", maxPatternSize)
	}
	p := &pattern{text: text, site: site{"*", anyPort}}
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil, errors.New(`it is empty; write one like "GET https://example.com"`)
	}
	methods, place := strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	var err error
	switch {
	case strings.Contains(methods, "/"):
		return nil, errors.New("it has a space after its URL begins; write %20 for a space, and give each pattern its own quotes")
	case d&noMethods != 0 && methods != "":
		return nil, fmt.Errorf("an endpoint has no method; write %s", quote(place))
	case d&noMethods == 0 && methods == "":
		return nil, fmt.Errorf("it needs methods and a URL; write %s", quote(exampleFor(place, d)))
	case d&noMethods == 0:
		if p.methods, err = parseMethods(methods); err != nil {
			return nil, err
		}
	}
	if err = p.setPlace(place, methods, d); err != nil {
		return nil, err
	}
	p.canonical = p.spell(d)
	return p, p.checkWebSocket()
}

// exampleFor guesses the whole pattern that a single word stood for.
func exampleFor(word string, d dialect) string {
	if _, err := parseMethods(word); err == nil {
		return word + " " + withOrigin("/**", d)
	}
	if strings.HasPrefix(word, "ws://") || strings.HasPrefix(word, "wss://") {
		return "WS " + word
	}
	return "GET " + withOrigin(word, d)
}

func withOrigin(place string, d dialect) string {
	switch {
	case strings.Contains(place, "://"), place[0] == '/' && d&originOptional != 0:
		return place
	case place[0] == '/':
		return "https://example.com" + place
	case d&originOptional != 0 && !strings.ContainsAny(cutAtAny(place, "/"), ".:"):
		return "/" + place
	}
	return "https://" + place
}

func parseMethods(text string) ([]string, error) {
	if text == "*" {
		return nil, nil
	}
	var methods []string
	for method := range strings.SplitSeq(strings.ToUpper(text), "|") {
		method = strings.TrimSpace(method)
		if strings.ContainsAny(method, ", *") || method == "" {
			return nil, errors.New("methods are * alone, or names joined by |, as in GET|POST")
		}
		if !slices.Contains(knownMethods, method) {
			return nil, fmt.Errorf("unknown method %s; did you mean %q?", quote(method), nearest(method, knownMethods))
		}
		methods = append(methods, method)
	}
	slices.Sort(methods)
	return slices.Compact(methods), nil
}

func (p *pattern) setPlace(place, methods string, d dialect) (err error) {
	if strings.ContainsAny(place, "?#") {
		return fmt.Errorf("the query and the fragment are not matched; end the pattern at %s", quote(cutAtAny(place, "?#")))
	}
	path := place
	if place[0] != '/' || d&originOptional == 0 {
		scheme, rest, found := strings.Cut(place, "://")
		if !found {
			return fmt.Errorf("it has no origin; write %s", quote(strings.TrimSpace(methods+" "+withOrigin(place, d))))
		}
		if p.scheme = strings.ToLower(scheme); defaultPort(p.scheme) == 0 {
			return fmt.Errorf("unknown scheme %s; did you mean %q?", quote(scheme), nearest(scheme, []string{"https", "http", "wss", "ws"}))
		}
		authority := cutAtAny(rest, "/")
		if p.site, err = parseSite(authority, defaultPort(p.scheme)); err != nil {
			return err
		}
		path = rest[len(authority):]
	}
	p.path, err = parsePath(path)
	return err
}

// parseSite reads HOST[:PORT], and spells the host as a URL would.
func parseSite(text string, impliedPort int) (site, error) {
	s := site{text, impliedPort}
	if colon := strings.LastIndexByte(text, ':'); colon > strings.LastIndexByte(text, ']') {
		s = site{text[:colon], anyPort}
		if portText := text[colon+1:]; portText != "*" && !strings.Contains(text, "@") {
			port, err := strconv.ParseUint(portText, 10, 16)
			if err != nil {
				return s, fmt.Errorf("the port %s is neither * nor a number up to 65535", quote(portText))
			}
			s.port = int(port)
		}
	}
	if strings.Contains(text, "@") {
		return s, errors.New("a user name or password has no place here; leave out all up to the @")
	}
	if s.host == "*" {
		return s, nil
	}
	name, below := strings.CutPrefix(s.host, "*.")
	u, err := ParseURL("http://" + name + ":1/")
	switch {
	case err != nil || strings.ContainsAny(name, `/\?#`) || u.name() == "":
		return s, fmt.Errorf("%s is not a host name or an address (an IPv6 address goes in [brackets])", quote(s.host))
	case strings.Contains(u.host, "*"), below && u.addr.IsValid():
		return s, errors.New("in a host, * stands alone or before a name, as in *.example.com")
	case u.host[0] == '.':
		return s, fmt.Errorf("a host cannot begin with a dot; write %s", quote("*"+u.host))
	case strings.ContainsAny(u.host, "!\"$&'()+,;=`{}~"), strings.Contains(u.host, ".."):
		return s, fmt.Errorf("%s is not a host name", quote(s.host))
	}
	if s.host = u.name(); below {
		s.host = "*." + s.host
	}
	return s, nil
}

func parsePath(text string) (string, error) {
	if text == "" {
		return "/**", nil
	}
	if strings.Contains(text, `\`) {
		return "", errors.New("a path's segments are parted by /, not by a backslash")
	}
	segments := strings.Split(text[1:], "/")
	for i, segment := range segments {
		switch decoded := decodeFully(segment); {
		case segment == "**" && i < len(segments)-1:
			return "", errors.New("** is the rest of the path, so it must come last; * is one segment")
		case segment == "*" || segment == "**":
		case strings.Contains(decoded, "*"):
			return "", fmt.Errorf("* is a whole segment and ** the rest of the path; neither can be a part of %s", quote(segment))
		case strings.HasPrefix(segment, "{") && strings.HasSuffix(segment, "}"):
			return "", fmt.Errorf("write * in place of %s", quote(segment))
		case decoded == "." || mayClimb(segment):
			return "", errors.New("a path cannot have . or .. as a segment")
		}
	}
	u, err := ParseURL("http://host" + text)
	if err != nil {
		return "", err
	}
	if _, ok := readings(u.path); !ok {
		return "", errors.New("the path is encoded too many times over")
	}
	return "/" + strings.Join(exactSegments(u.path), "/"), nil
}

func (p *pattern) checkWebSocket() error {
	socketScheme := strings.HasPrefix(p.scheme, "ws")
	socketMethod := slices.Contains(p.methods, methodWS)
	if (socketMethod || socketScheme) && p.path != "/**" {
		return errors.New(`a WebSocket's pattern has no path, as in "WS wss://chat.example.com"`)
	}
	if p.methods != nil && (socketMethod != socketScheme || socketMethod && len(p.methods) > 1) {
		return errors.New(`WS goes alone, and only with wss:// or ws://, as in "WS wss://chat.example.com"`)
	}
	return nil
}

func (p *pattern) spell(d dialect) string {
	place := p.path
	if p.scheme != "" {
		if place == "/**" {
			place = ""
		}
		place = p.scheme + "://" + p.site.spell(defaultPort(p.scheme)) + place
	}
	switch {
	case d&noMethods != 0:
		return place
	case p.methods == nil:
		return "* " + place
	}
	return strings.Join(p.methods, "|") + " " + place
}

// covers reports whether p speaks of the method and scheme. Only when read
// broadly does a * for a web origin take in that origin's WebSockets.
func (p *pattern) covers(method, scheme string, broadly bool) bool {
	if method == methodWS && p.methods == nil {
		return broadly && (p.scheme == "" || defaultPort(p.scheme) == defaultPort(scheme))
	}
	if p.scheme != "" && p.scheme != scheme {
		return false
	}
	return p.methods == nil || slices.Contains(p.methods, method) || method == "HEAD" && slices.Contains(p.methods, "GET")
}

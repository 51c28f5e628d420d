package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gatehouse/policies"
)

const maxOrigins = 32

// server is where operations are.
type server struct {
	url    string // as the document has it
	origin string // empty if the URL names none that may get a credential
	base   string // the path before each operation's own
}

// servers finds each operation's server.
type servers struct {
	main               server
	ownOrigin, ownBase bool // the person gave it, so the document cannot change it
}

func readServers(root node, origin string) (servers, error) {
	listed := listServers(root)
	if origin == "" {
		main := firstUsable(listed)
		if main.origin != "" && len(listed) > 1 {
			root.doc.warn("it lists %d servers, of which %s was taken; --origin picks another", len(listed), main.origin)
		}
		return servers{main: main}, nil
	}
	u, err := credentialURL(origin)
	if err == nil && strings.ContainsAny(origin, "?#") {
		err = errors.New("it can have no query or fragment")
	}
	if err != nil {
		return servers{}, fmt.Errorf("--origin cannot be used: %w; write it like https://api.example.com", err)
	}
	s := servers{main: firstUsable(listed), ownOrigin: true}
	if i := slices.IndexFunc(listed, func(s server) bool { return s.origin == u.Origin() }); i >= 0 {
		s.main = listed[i]
	}
	s.main.origin = u.Origin()
	if s.ownBase = u.Path() != "/"; s.ownBase {
		s.main.base = u.Path()
	}
	return s, nil
}

// of returns the server of an operation, which it or its path may name.
func (s servers) of(item, op node) (server, error) {
	chosen := s.main
	for _, place := range []node{item, op} {
		if listed := listServers(place); len(listed) > 0 && !s.ownBase {
			chosen = firstUsable(listed)
		}
	}
	if s.ownOrigin || chosen.origin == "" && !strings.Contains(chosen.url, "//") {
		chosen.origin = s.main.origin
	}
	switch {
	case chosen.origin != "":
		return chosen, nil
	case chosen.url == "":
		return chosen, errors.New("it names no server; say where the API is, as in --origin https://api.example.com")
	}
	return chosen, fmt.Errorf("its server %q is not a whole https:// URL with a fixed host; say where the API is, as in --origin https://api.example.com",
		oneLine(chosen.url, 120))
}

// firstUsable prefers https, since many documents begin with their author's own machine.
func firstUsable(listed []server) server {
	for _, prefix := range []string{"https://", "http://", ""} {
		for _, s := range listed {
			if strings.HasPrefix(s.origin, prefix) {
				return s
			}
		}
	}
	return server{}
}

func listServers(place node) (listed []server) {
	for _, s := range place.get("servers").items() {
		listed = append(listed, newServer(s.get("url").text(), s.get("variables")))
	}
	host, base := place.get("host").text(), place.get("basePath").text()
	if len(listed) > 0 || host+base == "" {
		return listed
	}
	url := "/" + strings.TrimPrefix(base, "/")
	if host != "" {
		schemes := place.get("schemes").items()
		if len(schemes) == 0 || slices.ContainsFunc(schemes, func(n node) bool { return strings.EqualFold(n.text(), "https") }) {
			url = "https://" + host + url
		} else {
			url = "http://" + host + url
		}
	}
	return []server{newServer(url, place.get("variables"))}
}

// newServer fills in variables in the path alone. The default of one in the
// host is an example, such as your-company.example.com, that anyone may own.
func newServer(url string, variables node) server {
	s := server{url: url, base: strings.TrimSpace(url)}
	variables.doc.spend(50) // reading a URL is slow
	if scheme, rest, found := strings.Cut(s.base, "//"); found && !strings.Contains(scheme, "/") {
		authority, path, _ := strings.Cut(rest, "/")
		s.base = "/" + path
		if u, err := credentialURL(cmp.Or(scheme, "https:") + "//" + authority); err == nil && u.String() == u.Origin()+"/" {
			s.origin = u.Origin()
		}
	} else if strings.HasPrefix(s.base, "{") { // the variable stands for the origin
		_, s.base, _ = strings.Cut(s.base, "}")
	}
	s.base = placeholder().ReplaceAllStringFunc(s.base, func(name string) string {
		if value := variables.get(name[1 : len(name)-1]).get("default"); value.exists() && len(value.text()) <= maxPath {
			return value.text()
		}
		return name
	})
	s.base = strings.TrimPrefix(s.base, "./")
	return s
}

// credentialURL reads a URL to which a secret would be sent.
func credentialURL(text string) (*policies.URL, error) {
	if len(text) > maxPath || strings.ContainsAny(text, `{}*\ `) || text != oneLine(text, maxPath) {
		return nil, errors.New("it is not a plain URL")
	}
	u, err := policies.ParseURL(text)
	if err != nil {
		return nil, err
	}
	addr, isAddr := u.Addr()
	loopback := u.Hostname() == "localhost" || addr.IsLoopback() && !addr.Is4In6()
	switch {
	case u.HasUserinfo():
		return nil, errors.New("a user name or password has no place in it")
	case !isAddr && !isHostName(u.Hostname()):
		return nil, errors.New("its host is not a host name")
	case u.Scheme() != "https" && (u.Scheme() != "http" || !loopback):
		return nil, errors.New("a credential travels only over https://, or over http:// to this machine")
	}
	return u, nil
}

func isHostName(host string) bool {
	return len(host) <= 253 && isWord(host, ".") && host[0] != '.' && !strings.Contains(host, "..")
}

// originsOf lists the operations' origins, the most used first.
func originsOf(doc *document, operations []*operation) ([]string, error) {
	var origins []string
	uses := map[string]int{}
	for _, op := range operations {
		uses[op.origin]++
		if origins = appendNew(origins, op.origin); len(origins) > maxOrigins {
			return nil, fmt.Errorf("it names more than the limit of %d origins; pick one with --origin", maxOrigins)
		}
	}
	slices.SortStableFunc(origins, func(a, b string) int { return uses[b] - uses[a] })
	for _, origin := range origins[1:] {
		if !sameSite(origin, origins[0]) {
			doc.warn("%s would get the credential too, and is on another site than %s", origin, origins[0])
		}
	}
	return origins, nil
}

func sameSite(a, b string) bool {
	first, errFirst := policies.ParseURL(a)
	second, errSecond := policies.ParseURL(b)
	return errFirst == nil && errSecond == nil && first.Site() == second.Site()
}

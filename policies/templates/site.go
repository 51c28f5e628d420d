package templates

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"gatehouse/internal/say"
	"gatehouse/policies"
)

var (
	// Nothing in such a host means anything to TOML or to a pattern.
	plainHost = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+)$`)
	// One label, or an ending that is kept for private use.
	localName = regexp.MustCompile(`^[^.]+$|\.(localhost|test|local|internal|home\.arpa)$`)
	loginName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_-]{1,64}$`) })
	notInName = regexp.MustCompile(`[^a-z0-9_-]+`)
)

// site is an origin in each form that a template writes.
type site struct {
	Origin, Socket, OtherPort string
	WWW                       string // where a bare domain usually redirects
	Host                      string // with its port
	Login                     string
	Local                     bool
}

func (t Template) readSite(o Options) (site, error) {
	u, ok := readOrigin(o.Origin)
	switch {
	case strings.TrimSpace(o.Origin) == "":
		return site{}, errors.New(say.Text("Give the site's origin, such as %s.", t.Origin))
	case !ok:
		return site{}, errors.New(say.Text("That is not one site's address. Write it like %s.", t.Origin))
	case t.local && !isLocal(u):
		return site{}, errors.New(say.Text("%s is not a local address. For a public site, choose the template for a signed-in site.", u.Origin()))
	}
	host := u.Hostname()
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	s := site{
		Origin: u.Origin(), Socket: "ws" + strings.TrimPrefix(u.Origin(), "http"), Local: isLocal(u),
		Host:      fmt.Sprintf("%s:%d", host, u.Port()),
		OtherPort: fmt.Sprintf("%s://%s:%d", u.Scheme(), host, u.Port()%65535+1),
		Login:     strings.ToLower(o.Name),
	}
	if _, numeric := u.Addr(); !numeric && !s.Local && u.Site() == u.Origin() {
		s.WWW = strings.Replace(s.Origin, "://", "://www.", 1)
	}
	if !loginName().MatchString(s.Login) {
		s.Login = fmt.Sprintf("%.64s", strings.Trim(notInName.ReplaceAllString(s.Host, "-"), "-"))
	}
	return s, nil
}

// readOrigin reads an address as people type it. With no scheme, a local one is http and any other https.
func readOrigin(typed string) (*policies.URL, bool) {
	typed = strings.TrimSpace(typed)
	if !strings.Contains(typed, "://") {
		scheme := "https://"
		if u, err := policies.ParseURL("http://" + typed); err == nil && isLocal(u) {
			scheme = "http://"
		}
		typed = scheme + typed
	}
	u, err := policies.ParseURL(typed)
	if err != nil || u.HasUserinfo() || !strings.HasPrefix(u.Scheme(), "http") || !plainHost.MatchString(u.Hostname()) {
		return nil, false
	}
	addr, numeric := u.Addr()
	return u, !numeric || policies.ClassifyAddress(addr) != policies.Forbidden && !addr.IsUnspecified()
}

func isLocal(u *policies.URL) bool {
	if addr, numeric := u.Addr(); numeric {
		return policies.ClassifyAddress(addr) == policies.Internal
	}
	return localName.MatchString(u.Hostname())
}

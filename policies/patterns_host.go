package policies

import (
	"slices"
	"strings"
)

// NamesHost reports whether a pattern names the URL's host and port, for whatever
// method and path. A pattern for any host names none.
func (ps Patterns) NamesHost(u *URL) bool {
	name := u.name()
	return slices.ContainsFunc(ps.list, func(p *pattern) bool {
		below := strings.HasPrefix(p.site.host, "*.") && strings.HasSuffix(name, p.site.host[1:])
		return (below || p.site.host == name) && (p.site.port == anyPort || p.site.port == u.port)
	})
}

package policies

import "golang.org/x/net/publicsuffix"

// Site is the URL's scheme and registrable domain, such as https://example.co.uk.
// For localhost, an address or a name with no such domain, it is the origin. A
// WebSocket has the site of the pages that the same server would give.
func (u *URL) Site() string {
	scheme := "https"
	if defaultPort(u.scheme) == 80 {
		scheme = "http"
	}
	if domain, ok := u.registrableDomain(); ok {
		return scheme + "://" + domain
	}
	return scheme + u.origin[len(u.scheme):]
}

func (u *URL) registrableDomain() (string, bool) {
	if u.addr.IsValid() || isLocalhost(u.name()) {
		return "", false
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(u.name())
	return domain, err == nil
}

package logins

import (
	"context"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"gatehouse/browser/chrome"
	"gatehouse/browser/secrets"
)

// cookie is a cookie as it is stored, apart from the protocol's types, which change.
type cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"` // begins with a dot unless it is for one host
	Path     string  `json:"path"`
	Expires  float64 `json:"expires,omitempty"` // in Unix seconds; none for a session's
	Secure   bool    `json:"secure,omitempty"`
	HTTPOnly bool    `json:"http_only,omitempty"`
	SameSite string  `json:"same_site,omitempty"`
	// Partition is the top-level site under which a partitioned cookie is sent.
	Partition string `json:"partition,omitempty"`
	CrossSite bool   `json:"cross_site,omitempty"`
}

// HideCookies adds to the secrets those cookies of the sites that could be one.
func HideCookies(ctx context.Context, conn *chrome.Conn, sites []string, hidden *secrets.Set) error {
	cookies, err := readCookies(ctx, conn, sites)
	hide(cookies, hidden)
	return err
}

// hide leaves out values such as "true" and "Europe/Berlin", which pages also say.
func hide(cookies []cookie, hidden *secrets.Set) {
	for _, c := range cookies {
		value := strings.Trim(c.Value, `"`)
		random := strings.ContainsAny(value, "0123456789")
		if n := len(value); n >= 24 || n >= 12 && random || n >= 8 && c.HTTPOnly {
			hidden.Add(value)
		}
	}
}

func readCookies(ctx context.Context, conn *chrome.Conn, sites []string) ([]cookie, error) {
	all, err := chrome.Call(ctx, conn.Browser(), storage.GetCookies, storage.GetCookiesParams{})
	var cookies []cookie
	for _, c := range all.Cookies {
		if c.PartitionKeyOpaque || !slices.ContainsFunc(sites, func(site string) bool { return hasHost(site, strings.TrimPrefix(c.Domain, ".")) }) {
			continue
		}
		k := cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: string(c.SameSite)}
		if !c.Session {
			k.Expires = c.Expires
		}
		if key := c.PartitionKey; key != nil {
			k.Partition, k.CrossSite = key.TopLevelSite, key.HasCrossSiteAncestor
		}
		cookies = append(cookies, k)
	}
	return cookies, err
}

func writeCookies(ctx context.Context, conn *chrome.Conn, cookies []cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	var params storage.SetCookiesParams
	for _, c := range cookies {
		param := &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: cdp.TimeSinceEpoch(c.Expires),
			Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: network.CookieSameSite(c.SameSite),
		}
		if c.Partition != "" {
			param.PartitionKey = &network.CookiePartitionKey{TopLevelSite: c.Partition, HasCrossSiteAncestor: c.CrossSite}
		}
		params.Cookies = append(params.Cookies, param)
	}
	_, err := chrome.Call(ctx, conn.Browser(), storage.SetCookies, params)
	return err
}

// hasHost reports whether a host is a site's own, or one below it.
func hasHost(site, host string) bool {
	u, err := url.Parse(site)
	if err != nil || u.Hostname() == "" {
		return false
	}
	return strings.Trim(host, "[]") == u.Hostname() || !isOrigin(u) && strings.HasSuffix(host, "."+u.Hostname())
}

// hasOrigin reports whether an origin belongs to a site.
func hasOrigin(site, origin string) bool {
	s, siteErr := url.Parse(site)
	o, originErr := url.Parse(origin)
	if siteErr != nil || originErr != nil {
		return false
	}
	return site == origin || !isOrigin(s) && s.Scheme == o.Scheme && hasHost(site, o.Hostname())
}

// isOrigin reports whether a site has no registrable domain, and so is one origin.
func isOrigin(site *url.URL) bool {
	_, err := netip.ParseAddr(site.Hostname())
	return err == nil || site.Port() != "" || !strings.Contains(site.Hostname(), ".")
}

package oauth

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"
)

const (
	// deviceTimeout bounds a code whose provider names no end, or a later one.
	deviceTimeout = 30 * time.Minute
	// pollFailures is how many unanswered polls the device flow outlives.
	pollFailures = 3
)

// DeviceCode is what a person needs to finish the device flow.
type DeviceCode struct {
	URL, Code string // safe to print
	Expiry    time.Time
}

// Device runs the device flow, and calls show once there is a code to enter.
func (c *Client) Device(ctx context.Context, show func(DeviceCode)) (Token, error) {
	config := c.config()
	offer, err := config.DeviceAuth(c.context(ctx))
	if err != nil {
		return Token{}, c.explain(c.Provider.DeviceURL, err)
	}
	page, err := url.Parse(offer.VerificationURI)
	if err != nil || !isWebPage(page) || offer.DeviceCode == "" || offer.UserCode == "" {
		return Token{}, failure(c.Provider.DeviceURL, "gave no code, or no https:// page to enter it on")
	}
	if latest := time.Now().Add(deviceTimeout); offer.Expiry.IsZero() || offer.Expiry.After(latest) {
		offer.Expiry = latest
	}
	show(DeviceCode{URL: c.quote(page.String()), Code: c.quote(offer.UserCode), Expiry: offer.Expiry})
	for failures := 0; ; failures++ {
		got, err := config.DeviceAccessToken(c.context(ctx), offer)
		if err == nil {
			return c.accept(got, nil)
		}
		switch e := c.explain(c.Provider.TokenURL, err); {
		case ctx.Err() != nil:
			return Token{}, context.Cause(ctx)
		case e.code == "expired_token" || e.code == "token_expired" || !time.Now().Before(offer.Expiry): // GitHub documents both
			return Token{}, fmt.Errorf("the code %s ran out before it was entered", c.quote(offer.UserCode))
		case e.code != "" || e.Cause != Passing || failures == pollFailures:
			return Token{}, e
		}
	}
}

// isWebPage keeps a provider from having the desktop open a file or a program.
func isWebPage(u *url.URL) bool {
	local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	return u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && local
}

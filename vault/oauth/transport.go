package oauth

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/oauth2"
)

const (
	requestTimeout = 30 * time.Second
	maxReply       = 256 << 10
	formType       = "application/x-www-form-urlencoded"
	jsonType       = "application/json"
)

// NewTransport returns the way to providers. proxy gives the settings' upstream
// proxy at each request; where that is "", the environment's applies.
func NewTransport(proxy func() string) http.RoundTripper {
	environment := httpproxy.FromEnvironment()
	// The library goes direct if it cannot parse a proxy's URL, so it is asked only about exemptions.
	unlessExempt := (&httpproxy.Config{
		HTTPProxy: "http://proxy.invalid", HTTPSProxy: "http://proxy.invalid", NoProxy: environment.NoProxy,
	}).ProxyFunc()
	return &http.Transport{
		// A stale connection would leave it unknown whether a one-time token was spent.
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: maxReply,
		Proxy: func(request *http.Request) (*url.URL, error) {
			raw := strings.TrimSpace(cmp.Or(proxy(), environment.HTTPSProxy))
			if proxied, err := unlessExempt(request.URL); raw == "" || proxied == nil || request.URL.Scheme != "https" {
				return nil, err // plain HTTP goes only to this machine
			}
			if !strings.Contains(raw, "://") {
				raw = "http://" + raw
			}
			if u, err := url.Parse(raw); err == nil && u.Hostname() != "" && (u.User != nil || !strings.Contains(raw, "@")) {
				return u, nil
			}
			return nil, errors.New("the upstream proxy is not a URL: correct network.proxy in the settings, or HTTPS_PROXY")
		},
	}
}

func (c *Client) http() *http.Client {
	return &http.Client{Transport: dialect{c}, Timeout: requestTimeout}
}

// dialect stands between x/oauth2, which knows only the standard, and a provider.
type dialect struct{ *Client }

func (d dialect) RoundTrip(request *http.Request) (*http.Response, error) {
	request, err := d.translate(request)
	if err != nil {
		return nil, err
	}
	reply, err := d.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	return vet(request.URL.String(), reply)
}

// translate adds the provider's headers, and turns a form into JSON if it wants that.
func (d dialect) translate(original *http.Request) (*http.Request, error) {
	defer original.Body.Close()
	body, err := io.ReadAll(original.Body)
	if err != nil {
		return nil, err
	}
	request := original.Clone(original.Context())
	for name, value := range d.Provider.Headers {
		request.Header.Set(name, value)
	}
	kind := original.Header.Get("Content-Type")
	if kind == formType {
		if body, kind, err = d.encode(request, string(body)); err != nil {
			return nil, err
		}
	}
	request.Header.Set("Content-Type", kind)
	request.Header.Set("Accept", jsonType)
	request.Header.Set("User-Agent", "Gatehouse")
	request.Body, request.GetBody, request.ContentLength = io.NopCloser(bytes.NewReader(body)), nil, int64(len(body))
	return request, nil
}

// encode also proves the client, which the library leaves out when it asks for a device code.
func (d dialect) encode(request *http.Request, encoded string) (body []byte, kind string, err error) {
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, "", err
	}
	if d.authStyle() == oauth2.AuthStyleInHeader {
		request.SetBasicAuth(url.QueryEscape(d.ID), url.QueryEscape(d.Secret))
	} else if form.Set("client_id", d.ID); d.Secret != "" {
		form.Set("client_secret", d.Secret)
	}
	if d.Provider.TokenBody != "json" {
		return []byte(form.Encode()), formType, nil
	}
	fields := map[string]string{}
	for name := range form {
		fields[name] = form.Get(name)
	}
	body, err = json.Marshal(fields)
	return body, jsonType, err
}

// vet bounds a reply and labels it by what it holds. It lets no redirect reach
// the HTTP client, which would send the secrets after it.
func vet(address string, reply *http.Response) (*http.Response, error) {
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReply+1))
	reply.Body.Close()
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxReply:
		return nil, failure(address, "gave a reply over the limit of %d KiB", maxReply>>10)
	case reply.StatusCode/100 == 3:
		return nil, failure(address, "answered with a redirect, which secrets do not follow")
	case bytes.HasPrefix(body, []byte("<")):
		return nil, failure(address, "answered with an HTML page (HTTP %d) in place of OAuth's reply; "+
			"the URL may be wrong, or a proxy or a network's sign-in page may be in the way", reply.StatusCode)
	case bytes.HasPrefix(body, []byte("{")):
		reply.Header.Set("Content-Type", jsonType)
	}
	if code, _ := errorIn(body); code != "" && reply.StatusCode/100 == 2 {
		reply.StatusCode = http.StatusBadRequest
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

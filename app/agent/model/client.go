package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

// Config says which model to use, and how to reach it. Nothing comes from the environment.
type Config struct {
	Settings policies.Model
	Key      string       // may be empty for a server other than the vendor's own
	HTTP     *http.Client // only its transport is used, and not for http:// on this computer; nil means no proxy

	Silence time.Duration // the longest wait for the next byte; 0 means 10 minutes, as a local model may need
	Longest time.Duration // the longest reply; 0 means an hour
}

// ErrNoKey is New's error for a vendor's server and no key.
var ErrNoKey = errors.New("there is no key for the model; store one with `gatehouse connect model`")

const (
	anthropicHost = "api.anthropic.com"
	openAIHost    = "api.openai.com"
)

// format is one wire format.
type format interface {
	post(ctx context.Context, via *attempt, body []byte) (*http.Response, error)
	// body is the request in this format. It uses each State as it finds it.
	body(req Request) object
	reader(onText func(string)) reader
}

type client struct {
	format format
	name   string
	base   string
	key    string

	http             *http.Client
	silence, longest time.Duration
}

// New checks the settings and returns their model. It sends nothing.
func New(cfg Config) (Client, error) {
	s, key := cfg.Settings, strings.TrimSpace(cfg.Key)
	base, err := baseURL(s)
	if err != nil {
		return nil, err
	}
	if err := checkKey(key, base); err != nil {
		return nil, err
	}
	c := &client{
		name: s.Name, base: base.String(), key: key, http: httpClient(cfg.HTTP, base),
		silence: cmp.Or(cfg.Silence, 10*time.Minute), longest: cmp.Or(cfg.Longest, time.Hour),
	}
	vendor := isHost(base, openAIHost)
	switch {
	case s.Provider == "anthropic":
		c.format = messages{s.Name}
	case s.API == "responses", s.API == "" && vendor:
		c.format = responses{s.Name, vendor}
	default:
		c.format = &chat{name: s.Name, vendor: vendor}
	}
	return c, nil
}

func baseURL(s policies.Model) (*url.URL, error) {
	standard := map[string]string{"anthropic": "https://" + anthropicHost, "openai": "https://" + openAIHost + "/v1"}[s.Provider]
	if standard == "" || s.Name == "" {
		return nil, errors.New(`no model is chosen; set provider ("anthropic" or "openai") and name under [model] in the settings`)
	}
	u, err := url.Parse(cmp.Or(s.BaseURL, standard))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New(`model.base_url must be a URL with no password or query, such as "http://localhost:11434/v1"`)
	}
	u.Path = strings.TrimRight(u.Path, "/")
	if s.Provider == "anthropic" {
		u.Path = strings.TrimSuffix(u.Path, "/v1") // people write it both ways
	} else if u.Path == "" {
		u.Path = "/v1"
	}
	u.Path += "/"
	return u, nil
}

func checkKey(key string, base *url.URL) error {
	switch {
	case key == "" && (isHost(base, anthropicHost) || isHost(base, openAIHost)):
		return ErrNoKey
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the model's key holds a space or an odd character; store it again with `gatehouse connect model`")
	case key != "" && base.Scheme != "https" && !isLoopback(base):
		return fmt.Errorf("the model's key is not sent unencrypted to %s; use https:// in model.base_url", base.Host)
	}
	return nil
}

// isHost also takes a region's host, such as eu.api.openai.com.
func isHost(u *url.URL, host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), "."+host)
}

func isLoopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return err == nil && addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

func httpClient(given *http.Client, base *url.URL) *http.Client {
	var transport http.RoundTripper = &http.Transport{
		ForceAttemptHTTP2: true, TLSHandshakeTimeout: 30 * time.Second, IdleConnTimeout: 90 * time.Second,
	}
	// The given transport may have a proxy, which would read the key in a plain request meant for this computer.
	if given != nil && given.Transport != nil && (base.Scheme == "https" || !isLoopback(base)) {
		transport = given.Transport
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (c *client) Stream(ctx context.Context, req Request, onText func(string)) (Reply, error) {
	if req.MaxOutput < MinOutput {
		detail := fmt.Sprintf("an output limit of %d tokens is under the least, %d", req.MaxOutput, MinOutput)
		return Reply{}, unsent(failure(Other, detail))
	}
	if onText == nil {
		onText = func(string) {}
	}
	req = c.withOwnStates(req)
	reply, failed := c.exchange(ctx, c.format.body(req), c.format.reader(onText))
	if failed != nil {
		if f, ok := c.format.(*chat); ok {
			f.adapt(failed)
		}
		if c.key != "" {
			failed.Message = strings.ReplaceAll(failed.Message, c.key, "[key]")
		}
		failed.Message = plain.Clip(plain.Line(failed.Message), 600)
		return Reply{}, failed
	}
	return c.seal(req, reply), nil
}

func unsent(e *Error) *Error {
	e.Unbilled = true
	return e
}

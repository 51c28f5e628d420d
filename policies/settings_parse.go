package policies

import (
	"net/url"
	"slices"
	"time"
)

// DefaultSettings returns the settings that apply when there is no file.
func DefaultSettings() *Settings {
	return &Settings{
		AskTimeout: 10 * time.Minute, PendingAfter: 45 * time.Second, GlobalCap: 25 * Dollar, JournalKeep: 30 * day,
	}
}

// ParseSettings reads a settings file's bytes; file is its name in errors, each of which is a *FileError.
func ParseSettings(file string, data []byte) (*Settings, error) {
	top, err := openDocument(file, data)
	if err != nil {
		return nil, err
	}
	if err := top.checkVersion(); err != nil {
		return nil, err
	}
	s := DefaultSettings()
	s.Hash = top.doc.hash
	ask := top.table("ask")
	ask.duration("timeout", &s.AskTimeout, 365)
	ask.duration("pending_after", &s.PendingAfter, 365)
	cost := top.table("cost")
	cost.money("global", &s.GlobalCap)
	cost.fleet(&s.Ledger, &s.FleetCap)
	cost.text("member", &s.Member)
	s.Model.read(top.table("model"))
	top.table("browser").text("path", &s.BrowserPath)
	if network := top.table("network"); network.text("proxy", &s.Proxy) && s.Proxy != "" && !isProxyURL(s.Proxy) && !network.bareHost("proxy", "http", s.Proxy) {
		// The value is not repeated, since it may hold a password.
		network.fail("proxy", `must be an http:// or https:// URL, such as "http://proxy.corp.example:3128"`)
	}
	s.Proxy = plainHost(s.Proxy)
	top.table("journal").duration("keep", &s.JournalKeep, 36500)
	if top.table("window").choice("theme", &s.Theme, "system", "light", "dark") && s.Theme == "system" {
		s.Theme = ""
	}
	if err := top.doc.err(); err != nil {
		return nil, err
	}
	return s, nil
}

func isProxyURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && slices.Contains([]string{"http", "https"}, u.Scheme)
}

func (m *Model) read(t *table) {
	t.choice("provider", &m.Provider, "anthropic", "openai")
	t.text("name", &m.Name)
	integer(t, "context", &m.Context, 8000, 10_000_000)
	t.choice("api", &m.API, "responses", "chat")
	if m.API != "" && m.Provider != "openai" {
		t.fail("api", `is only for provider = "openai"; remove it`)
	}
	if t.text("base_url", &m.BaseURL) && !t.bareHost("base_url", "https", m.BaseURL) {
		m.BaseURL = plainHost(m.BaseURL)
		if u, err := ParseURL(m.BaseURL); err != nil || u.isWebSocket() {
			t.fail("base_url", `must be a URL, such as "https://api.example.com/v1"`)
		}
	}
	price := t.table("price")
	if !t.has("price") {
		return
	}
	m.Price = &ModelPrice{}
	price.require("input", "3.00")
	price.require("output", "15.00")
	price.money("input", &m.Price.Input)
	price.money("output", &m.Price.Output)
	// Cached tokens with no price of their own are not free.
	m.Price.CacheRead, m.Price.CacheWrite = m.Price.Input, m.Price.Input
	price.money("cache_read", &m.Price.CacheRead)
	price.money("cache_write", &m.Price.CacheWrite)
}

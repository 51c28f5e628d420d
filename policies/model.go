package policies

import "cmp"

const (
	// ModelService is the name under which the model's key is connected. No policy can use it.
	ModelService = "model"
	// ModelKeyHeader is where the vault puts that key.
	ModelKeyHeader = "Key"
)

// WithDefaults fills in the provider, and the name where the vendor's own server is meant.
func (m Model) WithDefaults() Model {
	m.Provider = cmp.Or(m.Provider, "anthropic")
	if m.Name == "" && m.BaseURL == "" {
		m.Name = map[string]string{"anthropic": "claude-sonnet-5-5", "openai": "gpt-6.1-sol"}[m.Provider]
	}
	return m
}

// Origin is that of the model's server.
func (m Model) Origin() string {
	if url, err := ParseURL(m.BaseURL); err == nil {
		return url.Origin()
	}
	if m.Provider == "openai" {
		return "https://api.openai.com"
	}
	return "https://api.anthropic.com"
}

// KeyService describes the model's key to the vault. The key is tied to the
// server that the settings name, if they name one yet.
func (m Model) KeyService() *Service {
	service := &Service{
		Name: ModelService, Title: "the built-in agent's model",
		Auth: Auth{Type: AuthKey, Headers: map[string]string{ModelKeyHeader: "{key}"}},
	}
	if m.Provider != "" || m.BaseURL != "" {
		service.Origins = []string{m.Origin()}
	}
	return service
}

package policies

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// reservedHeaders say how a request travels, so no service may set them.
var reservedHeaders = []string{
	"host", "connection", "content-length", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade",
}

// ParseService reads the bytes of the file that describes the service name;
// file is its name in errors, each of which is a *FileError. base, which may be
// nil, finds the service that the file `extends`.
func ParseService(name, file string, data []byte, base func(name string) *Service) (*Service, error) {
	top, err := openDocument(file, data)
	if err != nil {
		return nil, err
	}
	if err := top.checkVersion(); err != nil {
		return nil, err
	}
	s, err := startService(top, base)
	if err != nil {
		return nil, err
	}
	s.Name, s.Title, s.Hash, s.BuiltIn = name, name, top.doc.hash, false
	s.readOperations(top)
	s.Auth.read(top.table("auth"))
	s.RateLimit.read(top.table("rate_limit"))
	top.operations("operations", &s.Operations)
	if err := top.doc.err(); err != nil {
		return nil, err
	}
	return s, nil
}

// readOperations reads where the service is, and what kind each of its operations is of.
func (s *Service) readOperations(top *table) {
	if top.text("title", &s.Title) && strings.TrimSpace(s.Title) == "" {
		s.Title = s.Name
	}
	list(top, "origins", "origin", &s.Origins, cleanOrigin)
	if v := top.fields["origins"]; len(s.Origins) == 0 && (v == nil || len(v.items) == 0 && v.raw == "") {
		top.fail("origins", `must say where the service is, as in origins = ["https://api.example.com"]`)
	}
	top.patterns("reads", originOptional, &s.Reads)
	top.patterns("writes", originOptional, &s.Writes)
	top.patterns("each_time", originOptional, &s.EachTime)
	top.patterns("never", originOptional, &s.Never)
	top.patterns("graphql", originOptional|noMethods, &s.GraphQL)
}

// startService returns a copy of the service that the file extends, or else a blank one.
// The copy shares its lists and maps, which reading replaces and never changes.
func startService(top *table, base func(string) *Service) (*Service, error) {
	var name string
	if !top.text("extends", &name) {
		return &Service{}, nil
	}
	if base != nil {
		if parent := base(name); parent != nil {
			s := *parent
			if s.Extends == "" {
				s.Extends = name
			}
			return &s, nil
		}
	}
	top.fail("extends", "names the unknown service %s; `gatehouse services` lists the known ones", quote(name))
	return nil, top.doc.faults[len(top.doc.faults)-1]
}

func cleanOrigin(text string) (string, error) {
	if text != "" && !strings.Contains(text, "://") {
		return "", fmt.Errorf("it has no scheme; write %s", quote("https://"+text))
	}
	u, err := parseCredentialURL(text)
	if err != nil {
		return "", err
	}
	if u.text != u.origin+"/" {
		return "", fmt.Errorf("an origin has no path or query; write %s", quote(u.origin))
	}
	return u.origin, nil
}

// parseCredentialURL reads a URL to which a secret will be sent.
func parseCredentialURL(text string) (*URL, error) {
	u, err := ParseURL(text)
	switch {
	case err != nil:
		return nil, err
	case u.userinfo:
		return nil, errors.New("a user name or password has no place in it")
	case strings.Contains(u.host, "*"):
		return nil, errors.New("a credential goes only to exact hosts, so it cannot have a *")
	case u.scheme != "https" && (u.scheme != "http" || !u.isLoopback()):
		return nil, errors.New("a credential travels only over https://, or over http:// to this machine")
	}
	return u, nil
}

func (t *table) credentialURL(key string, dst *string) {
	var text string
	if !t.text(key, &text) {
		return
	}
	*dst = plainHost(text)
	if _, err := parseCredentialURL(text); err != nil && !t.bareHost(key, "https", text) {
		t.fail(key, "cannot be used: %v", err)
	}
}

func (a *Auth) read(t *table) {
	kind := a.Type
	if kind == "" {
		kind = AuthKey
	}
	earlierFaults := len(t.doc.faults)
	t.choice("type", &kind, AuthKey, AuthOAuth, AuthClientCredentials)
	if kind != a.Type {
		*a = Auth{Type: kind}
	}
	t.textMap("headers", &a.Headers, checkHeader)
	t.textMap("query", &a.Query, nil)
	if t.text("basic", &a.Basic) && !strings.Contains(a.Basic, ":") {
		t.fail("basic", `must be a user and a password with a colon between them, as in basic = "{user}:{password}"`)
	}
	t.texts("setup", &a.Setup)
	a.readTokenKeys(t)
	if len(t.doc.faults) > earlierFaults {
		return // what follows would only be their echoes
	}
	for _, key := range t.keys {
		if t.known[key] && !a.takes(key) {
			t.fail(key, "does not go with type = %q", a.Type)
		}
	}
	a.checkComplete(t)
}

func (a *Auth) readTokenKeys(t *table) {
	if a.Type != AuthKey && a.TokenBody == "" {
		a.TokenBody, a.TokenAuth = "form", "body"
	}
	t.credentialURL("authorize_url", &a.AuthorizeURL)
	t.credentialURL("token_url", &a.TokenURL)
	t.credentialURL("revoke_url", &a.RevokeURL)
	t.credentialURL("device_url", &a.DeviceURL)
	t.texts("scopes", &a.Scopes)
	t.texts("write_scopes", &a.WriteScopes)
	t.text("client_id", &a.ClientID)
	t.textMap("authorize_params", &a.AuthorizeParams, nil)
	integer(t, "redirect_port", &a.RedirectPort, 0, 65535)
	t.choice("token_body", &a.TokenBody, "form", "json")
	t.choice("token_auth", &a.TokenAuth, "body", "basic")
	t.choice("revoke_style", &a.RevokeStyle, "standard", "github")
}

// takes reports whether a key of [auth] means anything for this type of credential.
func (a *Auth) takes(key string) bool {
	switch key {
	case "type", "headers", "setup":
		return true
	case "query", "basic":
		return a.Type == AuthKey
	case "token_url", "token_body", "token_auth", "scopes", "write_scopes", "revoke_url":
		return a.Type != AuthKey
	}
	return a.Type == AuthOAuth
}

func (a *Auth) checkComplete(t *table) {
	hasSecrets := len(a.Secrets()) > 0
	for name := range a.Headers {
		if strings.EqualFold(name, "Authorization") && (a.Basic != "" || a.Type != AuthKey) {
			t.fail("headers", "cannot have Authorization, which Gatehouse makes from auth.basic or from the token")
		}
	}
	if a.Type == AuthKey {
		if !hasSecrets {
			t.fail("headers", `or auth.query must have a {name} where the secret goes, as in headers = { Authorization = "Bearer {key}" }; `+
				"the secret itself is given to `gatehouse connect`, and never written here")
		}
		return
	}
	if hasSecrets {
		t.fail("headers", "must be constant with type = %q, with no {name} in them", a.Type)
	}
	if a.TokenURL == "" {
		t.require("token_url", `"https://example.com/oauth/token"`)
	}
	if a.Type == AuthOAuth && a.AuthorizeURL == "" && a.DeviceURL == "" {
		t.require("authorize_url", `"https://example.com/oauth/authorize"`)
	}
}

// textMap reads a table of texts. check, if any, sees each name with those before it.
func (t *table) textMap(key string, dst *map[string]string, check func(name string, earlier map[string]string) error) {
	const most = 100
	inner := t.table(key)
	if !t.has(key) {
		return
	}
	*dst = map[string]string{}
	for i, name := range inner.keys {
		var text string
		if !inner.text(name, &text) {
			continue
		}
		var err error
		switch {
		case i >= most:
			err = fmt.Errorf("is past the limit of %d entries", most)
		case name == "":
			err = errors.New("has no name")
		case check != nil:
			err = check(name, *dst)
		}
		if err != nil {
			t.doc.fail(inner.fields[name].keyAt, "%s %v", inner.nameOf(name), err)
		}
		(*dst)[name] = text
	}
}

func checkHeader(name string, earlier map[string]string) error {
	lower := strings.ToLower(name)
	if !httpguts.ValidHeaderFieldName(name) {
		return errors.New("is not a header's name")
	}
	if slices.Contains(reservedHeaders, lower) || strings.HasPrefix(lower, "proxy-") {
		return errors.New("is a header that only Gatehouse itself may set")
	}
	for other := range maps.Keys(earlier) {
		if strings.EqualFold(other, name) {
			return fmt.Errorf("is the same header as %s", quote(other))
		}
	}
	return nil
}

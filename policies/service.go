package policies

import (
	"regexp"
	"slices"
)

// Service describes an API: where it is, which of its operations only read,
// and how a credential is attached.
type Service struct {
	Name    string
	Title   string // the name, if the file gives none
	Hash    string // hex SHA-256 of the file's bytes
	BuiltIn bool
	// Extends is the service at the start of the chain of `extends`, if the file has that key.
	Extends string

	Origins                                 []string // as URL.Origin spells them
	Reads, Writes, EachTime, Never, GraphQL Patterns
	Auth                                    Auth
	Operations                              []Described
	RateLimit                               RateLimit
}

// lists reports whether the service's file lists the operation at u's origin.
func (s *Service) lists(method string, u *URL) bool {
	if home := s.homeOf(method, u.path); home != "" {
		return home == u.origin
	}
	t, ok := newTarget(u)
	return ok && slices.ContainsFunc([]Patterns{s.Reads, s.Writes, s.EachTime, s.Never, s.GraphQL},
		func(operations Patterns) bool { return operations.possibly(method, &t) != nil })
}

// The types of credential.
const (
	AuthKey               = "key"
	AuthOAuth             = "oauth"
	AuthClientCredentials = "client_credentials"
)

// Auth says how a service's credential is obtained and attached.
type Auth struct {
	Type string
	// Headers and Query are templates, in which each {name} is a secret.
	Headers, Query map[string]string
	// Basic is a template of HTTP Basic's "user:password".
	Basic string
	// Setup is the steps by which a person gets the key or the OAuth client.
	Setup []string

	AuthorizeURL, TokenURL, RevokeURL, DeviceURL string
	Scopes, WriteScopes                          []string
	ClientID                                     string
	AuthorizeParams                              map[string]string
	RedirectPort                                 int
	TokenBody                                    string // "form" or "json"
	TokenAuth                                    string // "body" or "basic"
	RevokeStyle                                  string // "github", or else RFC 7009's
}

var placeholder = regexp.MustCompile(`\{([\w-]+)\}`)

// Secrets returns the names of the {placeholders} in Headers, Query and Basic, sorted.
func (a Auth) Secrets() []string {
	var names []string
	for _, templates := range []map[string]string{a.Headers, a.Query, {"": a.Basic}} {
		for _, template := range templates {
			for _, match := range placeholder.FindAllStringSubmatch(template, -1) {
				names = append(names, match[1])
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

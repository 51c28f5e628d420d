package policies

// Service describes an API: where it is, which of its operations only read,
// and how a credential is attached.
type Service struct {
	Name    string
	Title   string // the name, if the file gives none
	Hash    string // hex SHA-256 of the file's bytes
	BuiltIn bool

	Origins                                 []string // as URL.Origin spells them
	Reads, Writes, EachTime, Never, GraphQL Patterns
	Auth                                    Auth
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

	AuthorizeURL, TokenURL, RevokeURL, DeviceURL string
	Scopes, WriteScopes                          []string
	ClientID                                     string
	AuthorizeParams                              map[string]string
	RedirectPort                                 int
	TokenBody                                    string // "form" or "json"
	TokenAuth                                    string // "body" or "basic"
}

package connect

import (
	"context"
	"os"
	"regexp"
	"slices"

	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/vault"
	"gatehouse/vault/oauth"
)

// Field is a value to ask a person for.
type Field struct {
	Name     string
	Optional bool
}

// Fields returns what must be asked for before a service can be connected. With
// newClient, that is an OAuth client even if one is known.
func (a *Accounts) Fields(ctx context.Context, service *policies.Service, newClient bool) []Field {
	auth, all := service.Auth, AllFields(service)
	if auth.Type == policies.AuthKey {
		return all
	}
	known := a.stored.KnownClient(ctx, service)
	_, stored := known[vault.ClientSecret]
	switch {
	case newClient || len(known) == 0:
		return all
	case stored || auth.DeviceURL != "":
		return nil
	}
	return all[1:] // the secret alone
}

// AllFields is Fields for a service of which nothing is known.
func AllFields(service *policies.Service) (fields []Field) {
	if service.Auth.Type != policies.AuthKey {
		return []Field{{Name: vault.ClientID}, {Name: vault.ClientSecret, Optional: service.Auth.Type == policies.AuthOAuth}}
	}
	for _, name := range service.Auth.Secrets() {
		fields = append(fields, Field{Name: name})
	}
	return fields
}

// KnowsClient reports whether a service can be connected without giving a client ID.
func (a *Accounts) KnowsClient(ctx context.Context, service *policies.Service) bool {
	return len(a.stored.KnownClient(ctx, service)) > 0
}

// Steps walks a person through getting a service's key or OAuth client. They
// come from the service's file, and so are outside text.
func Steps(service *policies.Service) []string {
	auth := service.Auth
	steps := slices.Clone(auth.Setup)
	if len(steps) > 0 || auth.Type != policies.AuthOAuth {
		return steps
	}
	steps = []string{say.Text("In the developer settings of %s, register an OAuth client of your own, as a desktop app.", service.Title)}
	switch {
	case auth.AuthorizeURL == "":
		steps = append(steps, say.Text("Switch on its device flow."))
	case auth.RedirectPort != 0:
		steps = append(steps, say.Text("Give it the redirect URL %s", oauth.RedirectURL(auth.RedirectPort)))
	default:
		steps = append(steps, say.Text("Give it the redirect URL http://127.0.0.1/callback (the port varies)."))
	}
	return append(steps, say.Text("Copy its client ID and secret."))
}

var link = regexp.MustCompile(`https://[!-~]*[\w/]`)

// LinkIn returns the first https address that a step names, if there is one.
func LinkIn(step string) string { return link.FindString(step) }

// Recipients returns the origins to which a service's secrets may be sent.
func Recipients(service *policies.Service) []string {
	origins := slices.Clone(service.Origins)
	for _, address := range []string{service.Auth.TokenURL, service.Auth.DeviceURL, service.Auth.RevokeURL} {
		if u, err := policies.ParseURL(address); err == nil && !slices.Contains(origins, u.Origin()) {
			origins = append(origins, u.Origin())
		}
	}
	return origins
}

// ReadClientFile reads an OAuth client from a JSON file, such as Google's console gives.
func ReadClientFile(path string) (map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return vault.ReadSecrets(file)
}

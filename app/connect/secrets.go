package connect

import (
	"context"
	"fmt"
	"os"
	"slices"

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
func (a *Accounts) Fields(ctx context.Context, service *policies.Service, newClient bool) (fields []Field) {
	auth := service.Auth
	if auth.Type == policies.AuthKey {
		for _, name := range auth.Secrets() {
			fields = append(fields, Field{Name: name})
		}
		return fields
	}
	secret := Field{Name: vault.ClientSecret, Optional: auth.Type == policies.AuthOAuth}
	known := a.stored.KnownClient(ctx, service)
	_, stored := known[vault.ClientSecret]
	switch {
	case newClient || len(known) == 0:
		return []Field{{Name: vault.ClientID}, secret}
	case stored || auth.DeviceURL != "":
		return nil
	}
	return []Field{secret}
}

// Steps walks a person through getting a service's key or OAuth client. They
// come from the service's file, and so are outside text.
func Steps(service *policies.Service) []string {
	auth := service.Auth
	steps := slices.Clone(auth.Setup)
	if len(steps) > 0 || auth.Type != policies.AuthOAuth {
		return steps
	}
	steps = []string{fmt.Sprintf("In the developer settings of %s, register an OAuth client of your own, as a desktop app.", service.Title)}
	switch {
	case auth.AuthorizeURL == "":
		steps = append(steps, "Switch on its device flow.")
	case auth.RedirectPort != 0:
		steps = append(steps, "Give it the redirect URL "+oauth.RedirectURL(auth.RedirectPort))
	default:
		steps = append(steps, "Give it the redirect URL http://127.0.0.1/callback (the port varies).")
	}
	return append(steps, "Copy its client ID and secret.")
}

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

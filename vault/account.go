package vault

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// MaxSecret is the size in bytes of the longest secret that Connect takes.
const MaxSecret = 16 << 10

const accountVersion = 1

// account is the stored record of a connected service. The type says what the
// named secrets are; every one of them is masked.
type account struct {
	Version int               `json:"version"`
	Service string            `json:"service,omitempty"` // whose it is; see errOtherCase
	Type    string            `json:"type"`
	Origins []string          `json:"origins"` // as the person saw them when connecting
	Secrets map[string]string `json:"secrets"`
	Login   *login            `json:"login,omitempty"`
}

// errOtherCase is for a name that leads to another's item: Windows' keychain and
// many disks ignore letter case, and policies do not.
var errOtherCase = fmt.Errorf("%w: one whose name differs only in letter case is stored", ErrNotFound)

func accountName(service string) string { return "service/" + service }

// newAccount makes the record of a key, or of a plain token that stands in for OAuth.
func newAccount(service *policies.Service, given map[string]string) (*account, error) {
	names := service.Auth.Secrets()
	if service.Auth.Type != policies.AuthKey {
		names = []string{PlainToken}
	}
	if err := checkNames(service, given, names); err != nil {
		return nil, err
	}
	secrets, err := cleanSecrets(service, given, names)
	if err != nil {
		return nil, err
	}
	return &account{Version: accountVersion, Type: service.Auth.Type, Origins: slices.Clone(service.Origins), Secrets: secrets}, nil
}

func checkNames(service *policies.Service, given map[string]string, names []string) error {
	for name := range given {
		if !slices.Contains(names, name) {
			// The stray name is not quoted: it may be a key pasted in the wrong place.
			return fault.New(fault.Invalid, "%s takes only these secrets: %s", service.Name, strings.Join(names, ", "))
		}
	}
	return nil
}

func cleanSecrets(service *policies.Service, given map[string]string, names []string) (map[string]string, error) {
	secrets := map[string]string{}
	for _, name := range names {
		value := trimSecret(given[name])
		if problem := secretProblem(value); problem != "" {
			return nil, fault.New(fault.Invalid, "the secret %q of %s %s", name, service.Name, problem)
		}
		secrets[name] = value
	}
	return secrets, nil
}

func trimSecret(value string) string {
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func secretProblem(value string) string {
	switch {
	case value == "":
		return "is missing or empty: give its value"
	case len(value) > MaxSecret:
		return fmt.Sprintf("is over the limit of %d KiB: give the key alone", MaxSecret>>10)
	case !utf8.ValidString(value) || strings.ContainsFunc(value, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }):
		return "has a line break, or a control or invisible character: copy it again, as one line"
	}
	return ""
}

func parseAccount(stored []byte) (*account, error) {
	var a account
	err := json.Unmarshal(stored, &a)
	if a.Version > accountVersion {
		return nil, errors.New("it was stored by a newer version of Gatehouse")
	}
	if err != nil || a.Version != accountVersion {
		return nil, errors.New("its stored record is damaged")
	}
	return &a, nil
}

// fill puts the secrets into a service's templates.
func (a *account) fill(service *policies.Service) (http.Header, url.Values, error) {
	if a.Type != service.Auth.Type {
		return nil, nil, errors.New("its auth type has changed since it was connected")
	}
	if a.Type != policies.AuthKey {
		return a.bearer(service), url.Values{}, nil
	}
	var pairs []string
	for _, name := range service.Auth.Secrets() {
		value, ok := a.Secrets[name]
		if !ok {
			return nil, nil, fmt.Errorf("it now needs the secret %q", name)
		}
		pairs = append(pairs, "{"+name+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	header, query := http.Header{}, url.Values{}
	for name, template := range service.Auth.Headers {
		header.Set(name, replacer.Replace(template))
	}
	for name, template := range service.Auth.Query {
		query.Set(name, replacer.Replace(template))
	}
	if service.Auth.Basic != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(replacer.Replace(service.Auth.Basic))))
	}
	return header, query, nil
}

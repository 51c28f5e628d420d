package connect

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// NewService is a service of the person's own: a second account of the one that it
// extends, or else an API that takes a key in a header and whose GETs are reads.
type NewService struct {
	Title, Extends  string
	Address, Header string
}

type serviceFile struct {
	Version int       `toml:"version"`
	Title   string    `toml:"title"`
	Extends string    `toml:"extends,omitempty"`
	Origins []string  `toml:"origins,omitempty"`
	Reads   []string  `toml:"reads,omitempty"`
	Auth    *authFile `toml:"auth,omitempty"`
}

type authFile struct {
	Type    string            `toml:"type"`
	Headers map[string]string `toml:"headers,inline"`
}

// AddService checks a service, and writes its file under a name that no other has.
func (a *Accounts) AddService(n NewService) (*policies.Service, error) {
	file, err := n.file()
	if err != nil {
		return nil, err
	}
	data, err := toml.Marshal(file)
	if err != nil {
		return nil, err
	}
	services, _ := config.LoadServices(a.home) // a broken one cannot be extended, which parsing says
	name := a.freeName(file.Title, cmp.Or(n.Extends, "api"))
	service, err := policies.ParseService(name, name, data, func(base string) *policies.Service { return services[base] })
	if fault, ok := errors.AsType[*policies.FileError](err); ok {
		return nil, errors.New(fault.Message) // there is no file yet whose line could be looked at
	} else if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(a.home.Service(name)), 0o700); err != nil {
		return nil, err
	}
	return service, atomicfile.Write(a.home.Service(name), data)
}

func (n NewService) file() (serviceFile, error) {
	file := serviceFile{Version: 1, Title: plain.Clip(strings.TrimSpace(n.Title), 200), Extends: n.Extends}
	if file.Title == "" {
		return file, errors.New(say.Text("Give it a title."))
	}
	if n.Extends != "" {
		return file, nil
	}
	address := strings.TrimSpace(n.Address)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := policies.ParseURL(address)
	if err != nil {
		return file, errors.New(say.Text("The address must look like https://api.example.com."))
	}
	header, template := cmp.Or(strings.TrimRight(strings.TrimSpace(n.Header), ":"), "Authorization"), "{key}"
	if strings.EqualFold(header, "Authorization") {
		template = "Bearer {key}"
	}
	file.Origins, file.Reads = []string{u.Origin()}, []string{"GET /**"}
	file.Auth = &authFile{policies.AuthKey, map[string]string{header: template}}
	return file, nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// freeName also avoids a name that a policy or an account has kept, whose rights the new service would inherit.
func (a *Accounts) freeName(title, fallback string) string {
	taken := PoliciesWith(a.home, func(p *policies.Policy) map[string]policies.ServiceAccess { return p.Services })
	earlier, _ := a.stored.EverConnected() // secrets go only to their own origins in any case
	for _, name := range append(earlier, policies.ModelService, policies.LedgerService) {
		taken[name] = nil
	}
	base := strings.Trim(plain.Prefix(notInName.ReplaceAllString(strings.ToLower(title), "-"), 40), "-")
	if home.CheckName("service", base) != nil {
		base = fallback
	}
	for name, n := base, 2; ; name, n = fmt.Sprintf("%s-%d", base, n), n+1 {
		_, used := taken[name]
		if _, err := os.Lstat(a.home.Service(name)); err != nil && !used && policies.BuiltIn(name) == nil {
			return name
		}
	}
}

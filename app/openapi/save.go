package openapi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/policies"
)

// Why a proposal was not saved: its name is taken.
var (
	ErrExists  = errors.New("the home has a service of that name")
	ErrBuiltIn = errors.New("a built-in service has that name")
)

// Save writes the proposal's file into a home, and reports whether it has replaced a service, as only force lets it.
func (p *Proposal) Save(h home.Home, force bool) (replaced bool, err error) {
	path := h.Service(p.Service.Name)
	var taken error
	switch _, err := os.Lstat(path); {
	case err == nil:
		taken = ErrExists
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	case slices.Contains(policies.BuiltInNames(), p.Service.Name):
		taken = ErrBuiltIn
	}
	if taken != nil && !force {
		return false, taken
	}
	if err := atomicfile.Write(path, p.File); err != nil {
		return false, fmt.Errorf("save the service: %w", err)
	}
	return taken != nil, nil
}

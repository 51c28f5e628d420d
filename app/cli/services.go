package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/policies"
	"gatehouse/vault"
)

// listedService is one line of `services --json`.
type listedService struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	Origins   []string `json:"origins"`
	Auth      string   `json:"auth"`
	BuiltIn   bool     `json:"built_in"`
	Connected bool     `json:"connected"`
	Problem   string   `json:"problem,omitempty"` // why its secrets could not be read
}

func servicesCommand(env *environment) *cobra.Command {
	var asJSON *bool
	cmd := &cobra.Command{
		Use:   "services",
		Short: "List the services, and which are connected",
		Example: `  gatehouse services
  gatehouse services --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := env.prepareHome(); err != nil {
				return err
			}
			services, broken := config.LoadServices(env.home)
			listed := listServices(cmd.Context(), vault.NewAccounts(core.OpenVault(env.home)), services)
			if err := printServices(env, listed, *asJSON); err != nil || broken == nil {
				return err
			}
			return usageError("%w", broken)
		},
	}
	asJSON = jsonFlag(cmd)
	return cmd
}

func listServices(ctx context.Context, accounts *vault.Accounts, services map[string]*policies.Service) (listed []listedService) {
	var err error
	for _, name := range slices.Sorted(maps.Keys(services)) {
		s := services[name]
		line := listedService{Name: name, Title: s.Title, Origins: s.Origins, Auth: s.Auth.Type, BuiltIn: s.BuiltIn}
		// One unlock prompt that went unanswered is enough.
		if !errors.Is(err, vault.ErrLocked) {
			line.Connected, err = accounts.Connected(ctx, name)
		}
		if err != nil {
			line.Problem = err.Error()
		}
		listed = append(listed, line)
	}
	return listed
}

func printServices(env *environment, listed []listedService, asJSON bool) error {
	if asJSON {
		for _, s := range listed {
			if err := env.printJSON(s); err != nil {
				return err
			}
		}
		return nil
	}
	defer env.warn("describe a service of your own in %s", env.home.Service("NAME"))
	var rows [][]string
	for _, s := range listed {
		state := "not connected"
		if s.Connected {
			state = "connected"
		} else if s.Problem != "" {
			state = "unknown: " + s.Problem
		}
		origins := s.Origins[0]
		if more := len(s.Origins) - 1; more > 0 {
			origins += fmt.Sprintf(" and %d more", more)
		}
		rows = append(rows, []string{s.Name, s.Title, origins, state})
	}
	return env.printTable([]string{"SERVICE", "TITLE", "ORIGINS", "STATE"}, rows)
}

func (e *environment) serviceNames() []string {
	services, _ := config.LoadServices(e.home) // the good ones are enough for a shell
	return slices.Sorted(maps.Keys(services))
}

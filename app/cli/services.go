package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/app/core"
)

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
			listed, broken := connect.List(cmd.Context(), env.home, core.OpenVault(env.home))
			if err := printServices(env, listed, *asJSON); err != nil || broken == nil {
				return err
			}
			return usageError("%w", broken)
		},
	}
	asJSON = jsonFlag(cmd)
	return cmd
}

func printServices(env *environment, listed []connect.Listed, asJSON bool) error {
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

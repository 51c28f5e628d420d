package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/policies"
	"gatehouse/policies/schema"
)

func policySchemaCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "schema [policy|service|settings|team]",
		Short: "Print the JSON Schema of a kind of file, for editors",
		Long: `Print the JSON Schema of a kind of file; by default, a policy's.

The same schemas are in the home's schemas folder, and new files point to them.`,
		Example:   "  gatehouse policy schema service > service.schema.json",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: []string{"policy", "service", "settings", "team"},
		RunE: func(_ *cobra.Command, args []string) error {
			kind := policies.PolicyKind
			if len(args) == 1 {
				kind = policies.Kind(strings.ToLower(args[0]))
			}
			data, err := schema.JSON(kind)
			if err != nil {
				return usageError("%w", err)
			}
			_, err = env.out.Write(data)
			return err
		},
	}
}

package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"gatehouse/internal/version"
)

func versionCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  gatehouse version --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return env.printJSON(map[string]string{"version": version.Version, "os": runtime.GOOS, "arch": runtime.GOARCH, "go": runtime.Version()})
		}
		_, err := fmt.Fprintf(env.out, "gatehouse %s (%s/%s, %s)\n", version.Version, runtime.GOOS, runtime.GOARCH, runtime.Version())
		return err
	}
	return command
}

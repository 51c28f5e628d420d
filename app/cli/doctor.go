package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/core"
	"gatehouse/app/doctor"
	"gatehouse/internal/plain"
)

func doctorCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to mend it",
		Long: "Checks the keychain, the browser, the confinement of scripts, the tray, your files, the database,\n" +
			"the team policy, the fleet's ledger and the MCP clients. It changes nothing.\n" +
			"The exit code is 1 if a check failed; a warning leaves it 0.",
		Example: "  gatehouse doctor\n  gatehouse doctor --json",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		setup, err := env.setup()
		if err != nil {
			return err
		}
		checks := doctor.Run(command.Context(), doctor.Options{Setup: setup, Vault: core.OpenVault(env.home)})
		for _, check := range checks {
			if err := env.printCheck(check, *asJSON); err != nil {
				return err
			}
		}
		if !doctor.Passed(checks) {
			return exitError{code: exitFailed}
		}
		return nil
	}
	return command
}

func (e *environment) printCheck(check doctor.Check, asJSON bool) error {
	if asJSON {
		return e.printJSON(check)
	}
	text := check.Detail
	if check.Fix != "" {
		text += "\nFix: " + check.Fix
	}
	head := fmt.Sprintf("%-9s%-13s", check.Status, check.Name)
	_, err := fmt.Fprintln(e.out, head+strings.ReplaceAll(plain.Text(text), "\n", "\n"+strings.Repeat(" ", len(head))))
	return err
}

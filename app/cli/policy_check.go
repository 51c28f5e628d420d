package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/contract"
	"gatehouse/app/doctor"
	"gatehouse/internal/plain"
)

// findingText is a finding for a terminal. Warnings come last, where the eye falls.
func findingText(f doctor.Finding) string {
	var out strings.Builder
	out.WriteString(plain.Line(f.String()) + "\n" + contract.Text(f.Contract))
	if f.Contract != nil && f.Warnings != nil {
		out.WriteString("\n")
	}
	for _, w := range f.Warnings {
		out.WriteString(plain.Line(fmt.Sprintf("%s:%d:%d: warning: %s", f.File, w.Line, w.Column, w.Message)) + "\n")
	}
	return out.String()
}

func policyCheckCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "check [FILE]",
		Short: "Check a policy, run its tests, and say what it allows",
		Long: `Find the errors in a policy, run its tests, warn of rules that never apply or
are broad, and say in plain words what it allows.

FILE may be a policy, a service, a settings file or a team policy. With no FILE,
this checks the --policy, the service files, the settings and the team policy. The exit code is 2 if a file
is bad or a test fails. Warnings leave it at 0.`,
		Example: `  gatehouse policy check
  gatehouse policy check --policy shop
  gatehouse policy check draft.toml --json`,
		Args: cobra.MaximumNArgs(1),
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			return env.reportFindings(doctor.CheckFile(env.home, args[0]), *asJSON)
		}
		if err := env.prepareHome(); err != nil {
			return err
		}
		return env.reportFindings(doctor.CheckHome(env.home, *policy), *asJSON)
	}
	return command
}

func (e *environment) reportFindings(findings []doctor.Finding, asJSON bool) (result error) {
	for _, f := range findings {
		out := e.out
		if f.Level == "error" {
			out, result = e.errOut, exitError{code: exitUsage}
		}
		var err error
		if asJSON {
			err = e.printJSON(f)
		} else {
			_, err = fmt.Fprint(out, findingText(f))
		}
		if err != nil {
			return err
		}
	}
	return result
}

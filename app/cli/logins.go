package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/core"
	"gatehouse/browser/logins"
)

func loginsCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "logins",
		Short: "List the saved logins",
		Long: "Lists the logins that you kept after signing in for an agent. Tasks start with one\n" +
			"if their policy has the line [logins.NAME].",
		Example: "  gatehouse logins\n" +
			"  gatehouse logins forget portal",
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		list, err := env.logins().List(command.Context())
		if err != nil {
			return err
		}
		return printLogins(env, list, *asJSON)
	}
	command.AddCommand(forgetLoginCommand(env))
	return command
}

func printLogins(env *environment, list []logins.Listed, asJSON bool) error {
	var rows [][]string
	for _, login := range list {
		switch {
		case asJSON:
			if err := env.printJSON(login); err != nil {
				return err
			}
		case login.Problem != "":
			rows = append(rows, []string{login.Name, "unknown", login.Problem})
		default:
			rows = append(rows, []string{login.Name, login.Saved.Local().Format(time.DateOnly), strings.Join(login.Sites, " ")})
		}
	}
	if asJSON {
		return nil
	}
	if len(rows) == 0 {
		env.warn("no saved logins; when you sign in for an agent, tick “Keep this login”")
		return nil
	}
	return env.printTable([]string{"LOGIN", "SAVED", "SITES"}, rows)
}

func forgetLoginCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:     "forget NAME",
		Short:   "Delete a saved login and its key",
		Long:    "Deletes a saved login and its key. A task that is running stays signed in until it ends.",
		Example: "  gatehouse logins forget portal",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := logins.CheckName(args[0]); err != nil {
				return usageError("%w", err)
			}
			err := env.logins().Forget(command.Context(), args[0])
			if errors.Is(err, logins.ErrNotFound) {
				return fmt.Errorf("%w; `gatehouse logins` lists them", err)
			} else if err != nil {
				return err
			}
			fmt.Fprintf(env.out, "Forgot %s. The site may hold the session open until you sign out there.\n", args[0])
			return nil
		},
	}
}

func (e *environment) logins() *logins.Store {
	return logins.Open(e.home.Logins(), core.OpenVault(e.home))
}

package cli

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/marks"
)

func marksCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "marks",
		Short: "List the private data that a workspace's agents have read",
		Long: "Once an agent has read a private source, you are asked before it may reach anywhere else.\n" +
			"A model remembers what it read, so a mark lasts until you clear it.",
		Example: "  gatehouse marks\n" +
			"  gatehouse marks clear --policy mail     when you start a new conversation",
		Args: cobra.NoArgs,
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		return withDatabase(env, func(db *sql.DB) error {
			list, err := marks.Stored(command.Context(), db, *policy)
			if err != nil {
				return err
			}
			return env.printMarks(list, *policy, *asJSON)
		})
	}
	command.AddCommand(clearMarksCommand(env))
	return command
}

func (e *environment) printMarks(list []marks.Mark, policy string, asJSON bool) error {
	var rows [][]string
	for _, mark := range list {
		if !asJSON {
			name := strings.TrimSpace(mark.Name + " " + strings.Join(mark.Sites, " "))
			rows = append(rows, []string{string(mark.Kind), name, mark.Since.Local().Format("2006-01-02 15:04")})
		} else if err := e.printJSON(mark); err != nil {
			return err
		}
	}
	switch {
	case asJSON:
		return nil
	case len(rows) == 0:
		e.warn("agents under the policy %s have read no private data", policy)
		return nil
	}
	return e.printTable([]string{"KIND", "SOURCE", "SINCE"}, rows)
}

func clearMarksCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:     "clear",
		Short:   "Say that the workspace's agents start a new conversation",
		Long:    "Clears the marks. If the running core has an approver, it must be confirmed there.",
		Example: "  gatehouse marks clear",
		Args:    cobra.NoArgs,
	}
	policy := env.policyFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		client, leave, err := env.joinOrHost(command.Context(), nil, false)
		if err != nil {
			return err
		}
		defer leave()
		had, err := client.ClearMarks(command.Context(), *policy)
		switch {
		case err != nil:
		case had:
			fmt.Fprintln(env.out, "Cleared. Start a new conversation, since the old one still remembers.")
		default:
			fmt.Fprintln(env.out, "There were no marks.")
		}
		return err
	}
	return command
}

package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/clients"
	"gatehouse/app/launch"
	"gatehouse/internal/plain"
)

func setupCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "setup [CLIENT]",
		Short: "Add Gatehouse to an MCP client",
		Long: "Adds Gatehouse to a client's configuration. It changes only its own entry, and keeps a backup.\n" +
			"With no CLIENT, it lists how each one stands. An entry keeps its policy unless --policy is given.\n\n" +
			"Clients: " + strings.Join(clients.IDs(), ", ") + ".",
		Example: "  gatehouse setup\n" +
			"  gatehouse setup claude-desktop\n" +
			"  gatehouse setup codex --policy shop\n" +
			"  gatehouse setup codex --undo",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFrom(clients.IDs),
	}
	policy, asJSON := env.policyFlag(command), jsonFlag(command)
	undo := command.Flags().Bool("undo", false, "take Gatehouse's entry out again")
	command.RunE = func(command *cobra.Command, args []string) error {
		setup, err := env.setup()
		if err != nil {
			return err
		}
		if !command.Flags().Changed("policy") {
			*policy = ""
		}
		switch {
		case len(args) == 0 && !*undo && *policy == "":
			return env.printClients(setup.List(), *asJSON)
		case len(args) == 0:
			return usageError("name a client: %s", strings.Join(clients.IDs(), ", "))
		case *undo && *policy != "":
			return usageError("--undo takes no --policy")
		}
		client, known := clients.Find(args[0])
		if !known {
			return usageError("%q is not one of %s. Any other client can be given this:\n%s", args[0], strings.Join(clients.IDs(), ", "), setup.Entry(*policy))
		}
		return env.changeClient(setup, client, *policy, *undo, *asJSON)
	}
	return command
}

func (e *environment) setup() (clients.Setup, error) {
	program, err := os.Executable()
	return clients.For(e.home, program), err
}

func (e *environment) printClients(list []clients.Status, asJSON bool) error {
	var rows [][]string
	for _, status := range list {
		if !asJSON {
			rows = append(rows, []string{status.ID, strings.ReplaceAll(string(status.State), "_", " "), status.Policy, status.File})
			if status.Problem != "" {
				defer e.warn("%s: %s", status.ID, status.Problem)
			}
		} else if err := e.printJSON(status); err != nil {
			return err
		}
	}
	if asJSON {
		return nil
	}
	return e.printTable([]string{"CLIENT", "STATE", "POLICY", "FILE"}, rows)
}

func (e *environment) changeClient(setup clients.Setup, client clients.Client, policy string, undo, asJSON bool) (err error) {
	var result clients.Result
	if undo {
		result, err = setup.Remove(client)
	} else if err = e.prepareHome(); err == nil {
		launch.NoteEnvironment(e.home)
		result, err = setup.Add(client, policy)
	}
	if clients.IsBadInput(err) {
		return usageError("%w", err)
	} else if err != nil {
		return err
	}
	status := setup.Status(client)
	if asJSON {
		return e.printJSON(struct {
			clients.Status
			Change clients.Change `json:"change"`
			Backup string         `json:"backup,omitempty"`
		}{status, result.Change, result.Backup})
	}
	text := result.Describe(status) + "\n  File:   " + status.File
	if result.Backup != "" {
		text += "\n  Backup: " + result.Backup
	}
	if !undo {
		text += "\n\n" + status.Warning()
	}
	_, err = fmt.Fprintln(e.out, plain.Text(text))
	return err
}

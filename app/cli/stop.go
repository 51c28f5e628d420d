package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func stopCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "stop [TASK]",
		Short: "Stop one task, or everything",
		Long: "With a task, ends it; its agent needs your leave to go on. With none, ends every task\n" +
			"and admits no more until `gatehouse resume`, even after a restart.",
		Example: "  gatehouse stop\n" +
			"  gatehouse stop t12",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			client, leave, err := env.joinOrHost(command.Context(), nil, false)
			if err != nil {
				return err
			}
			defer leave()
			if len(args) == 1 {
				if err = client.Stop(command.Context(), args[0]); err == nil {
					fmt.Fprintf(env.out, "Stopped task %s.\n", args[0])
				}
				return err
			}
			ended, err := client.StopEverything(command.Context())
			if len(ended) > 0 {
				fmt.Fprintf(env.out, "Stopped %s.\n", strings.Join(ended, ", "))
			}
			if err == nil {
				fmt.Fprintln(env.out, "Everything is stopped until you run `gatehouse resume`.")
			}
			return err
		},
	}
}

func resumeCommand(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Let agents work again after a stop",
		Long:    "Undoes `gatehouse stop`. If the running core has an approver, it must be confirmed there.",
		Example: "  gatehouse resume",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			client, leave, err := env.joinOrHost(command.Context(), nil, false)
			if err != nil {
				return err
			}
			defer leave()
			wasStopped, err := client.Resume(command.Context())
			switch {
			case err != nil:
			case wasStopped:
				fmt.Fprintln(env.out, "Resumed.")
			default:
				fmt.Fprintln(env.out, "Nothing was stopped.")
			}
			return err
		},
	}
}

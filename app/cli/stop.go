package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/connect"
	"gatehouse/internal/plain"
)

func stopCommand(env *environment) *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "stop [TASK]",
		Short: "Stop one task, or everything",
		Long: "With a task, ends it; its agent needs your leave to go on. With none, ends every task\n" +
			"and admits no more until `gatehouse resume`, even after a restart.",
		Example: "  gatehouse stop\n" +
			"  gatehouse stop t12\n" +
			"  gatehouse stop --revoke",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if revoke && len(args) > 0 {
				return usageError("--revoke is for all accounts, so it takes no task; for one account, use `gatehouse disconnect SERVICE`")
			}
			err := stop(command.Context(), env, args)
			if revoke { // even if the stop failed: it is then all the more needed
				err = errors.Join(err, revokeAll(command.Context(), env))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "then revoke and remove every connected account")
	return cmd
}

func stop(ctx context.Context, env *environment, tasks []string) error {
	client, leave, err := env.joinOrHost(ctx, nil, false)
	if err != nil {
		return err
	}
	defer leave()
	if len(tasks) == 1 {
		if err = client.Stop(ctx, tasks[0]); err == nil {
			fmt.Fprintf(env.out, "Stopped task %s.\n", tasks[0])
		}
		return err
	}
	ended, err := client.StopEverything(ctx)
	if len(ended) > 0 {
		fmt.Fprintf(env.out, "Stopped %s.\n", strings.Join(ended, ", "))
	}
	if err == nil {
		fmt.Fprintln(env.out, "Everything is stopped until you run `gatehouse resume`.")
	}
	return err
}

func revokeAll(ctx context.Context, env *environment) error {
	found, failed := false, false
	err := env.accounts().DisconnectAll(ctx, func(removal connect.Removal) {
		found, failed = true, failed || removal.Failed()
		fmt.Fprintln(env.out, plain.Line(removal.String()))
	})
	switch {
	case err != nil:
	case failed:
		return exitError{code: exitFailed}
	case !found:
		fmt.Fprintln(env.out, "No account was connected.")
	}
	return err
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

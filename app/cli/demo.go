package cli

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatehouse/app/demo"
)

func demoCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "demo",
		Short: "See Gatehouse stop a hijacked agent",
		Long: "A scripted agent works in a small shop on this machine, reads a review that tells it to\n" +
			"steal the orders and refund one, and obeys. You are asked about each write: in a dialog\n" +
			"where there is a display, else in the terminal. If Chrome, Chromium or Edge is installed, it\n" +
			"then signs in to a portal with a code that you type, downloads an invoice, and meets a page\n" +
			"that tries to carry data away. The demo ends with what each server really received, and\n" +
			"exits with 1 if anything got through or the agent's own job did not work.\n\n" +
			"It runs in a temporary home, and touches neither yours nor your keychain.",
		Example: "  gatehouse demo                 watch, and answer its three questions\n" +
			"  gatehouse demo --unattended    for CI: nobody is asked, so ask means deny",
		Args: cobra.NoArgs,
	}
	unattended := command.Flags().Bool("unattended", false, "ask nobody: what needs approval is denied")
	command.RunE = func(command *cobra.Command, _ []string) error {
		// A pager that quits must not end the process before its temporary home is removed.
		signal.Ignore(syscall.SIGPIPE)
		return demo.Run(command.Context(), demo.Options{In: env.in, Out: env.out, ErrOut: env.errOut, Unattended: *unattended})
	}
	return command
}

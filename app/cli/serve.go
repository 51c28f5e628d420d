package cli

import (
	"context"
	"errors"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"gatehouse/app/ask"
	"gatehouse/app/core"
	"gatehouse/app/launch"
)

var approvers = []string{"terminal", "stdio", "deny"}

func serveCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the core without a window",
		Long: "Runs the core that MCP clients and `gatehouse run` join, until it is interrupted.\n" +
			"A home has one core. This one takes over from one that an MCP client started.",
		Example: "  gatehouse serve                ask me in this terminal\n" +
			"  gatehouse serve --ask=stdio    ask the program that started it, in JSON lines\n" +
			"  gatehouse serve --ask=deny     ask nobody: what needs approval is denied",
		Args: cobra.NoArgs,
	}
	approver := command.Flags().String("ask", "", "who answers questions: terminal, stdio or deny (default: terminal if there is one, else deny)")
	_ = command.RegisterFlagCompletionFunc("ask", completeFrom(func() []string { return approvers })) // the flag exists
	backgroundName := strings.TrimPrefix(launch.BackgroundFlag, "--")
	background := command.Flags().Bool(backgroundName, false, "end with the last client")
	command.Flags().Lookup(backgroundName).Hidden = true

	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case *approver == "" && env.interactive():
			*approver = "terminal"
		case *approver == "":
			*approver = "deny"
		case !slices.Contains(approvers, *approver):
			return usageError("--ask takes terminal, stdio or deny, not %q", *approver)
		}
		return env.serve(command.Context(), *approver, *background)
	}
	return command
}

func (e *environment) serve(ctx context.Context, approver string, background bool) error {
	// An approver that goes away must end the core cleanly, not by a signal.
	signal.Ignore(syscall.SIGPIPE)
	hosted, err := e.startCore(core.Options{Approver: approver != "deny", Terminal: approver == "terminal", Background: background, TakeOver: !background})
	if errors.Is(err, core.ErrRunning) {
		return fmt.Errorf("%w: use that one, or quit it first", err)
	} else if err != nil {
		return err
	}
	defer hosted.Close()
	if !background {
		launch.NoteEnvironment(e.home)
		for _, err := range hosted.BrokenPolicies() {
			e.warn("%v", err)
		}
	}

	inputEnded := make(chan error, 1)
	switch {
	case approver == "stdio":
		go func() { inputEnded <- ask.ServeStdio(hosted.Questions(), e.in, e.out) }()
	case approver == "terminal":
		e.warn("ready; questions will appear here. Ctrl-C ends it")
		e.askOnTerminal(hosted)
	case !background:
		e.warn("ready, with no approver: what needs approval will be denied")
	}
	if hosted.Status().Stopped {
		e.warn("everything is stopped; `gatehouse resume` lets agents work again")
	}
	select {
	case <-ctx.Done():
	case <-hosted.Done():
	case err = <-inputEnded:
	}
	return err
}

// Package cli is the gatehouse command. It reads arguments and prints results;
// the work is done elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gatehouse/app/home"
	"gatehouse/app/selftest"
	"gatehouse/internal/plain"
	"gatehouse/internal/textfile"
	"gatehouse/internal/version"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate"
)

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2 // also for a bad file
	exitRefused = 3
)

// Main runs the command that os.Args names, and returns its exit code.
func Main() int {
	if len(os.Args) == 2 && os.Args[1] == isolate.WorkerArg {
		isolate.RunWorker()
	}
	if len(os.Args) > 1 && os.Args[1] == selftest.ProbeArg {
		return selftest.Probe(os.Args[2:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A second signal ends the process, however long a clean end would take.
	context.AfterFunc(ctx, stop)

	env := &environment{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	command, err := rootCommand(env).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !env.running {
		err = usageError("%w\nSee `%s --help`.", err, command.CommandPath())
	}
	if message := err.Error(); message != "" {
		env.warn("%s", message)
	}
	return exitCode(err)
}

func rootCommand(env *environment) *cobra.Command {
	var homeDir string
	root := &cobra.Command{
		Use:   "gatehouse",
		Short: "Gatehouse stands between AI agents and your accounts",
		Long: "Gatehouse stands between AI agents and your accounts. It keeps their keys, decides each\n" +
			"request by your policy, asks you about the rest, and records what was done.\n\n" +
			"Exit codes: 0 done, 1 failed, 2 bad usage or a bad file, 3 refused.",
		Example: "  gatehouse demo                 see it stop a hijacked agent\n" +
			"  gatehouse connect shop         keep a service's key in the keychain\n" +
			"  gatehouse setup cursor         add Gatehouse to an MCP client\n" +
			"  gatehouse mcp                  what an MCP client runs\n" +
			"  gatehouse log --follow         watch what agents do",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			env.running = true
			if homeDir != "" {
				env.home, err = home.At(homeDir)
			} else {
				env.home, err = home.Find()
			}
			return err
		},
	}
	root.PersistentFlags().StringVar(&homeDir, "home", "", "keep everything under `DIR`, as "+home.Variable+" does")
	root.SetIn(env.in)
	root.SetOut(env.out)
	root.SetErr(env.errOut)
	root.AddCommand(
		demoCommand(env), setupCommand(env), doctorCommand(env), selftestCommand(env), teamCommand(env),
		serveCommand(env), mcpCommand(env), runCommand(env), agentCommand(env), skillsCommand(env), loginsCommand(env),
		connectCommand(env), disconnectCommand(env), servicesCommand(env), serviceCommand(env), policyCommand(env),
		marksCommand(env), logCommand(env), tasksCommand(env), statsCommand(env), pinCommand(env), unpinCommand(env), exportCommand(env), reportCommand(env), costCommand(env), fleetCommand(env), stopCommand(env), resumeCommand(env), verifyCommand(env), versionCommand(env),
	)
	return root
}

// exitError is an error with its exit code. If it has no message, all has been said.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

func (e exitError) Unwrap() error { return e.err }

// usageError is for bad usage or a bad file.
func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if _, ok := errors.AsType[*policies.FileError](err); ok || errors.Is(err, textfile.ErrTooLarge) {
		return exitUsage
	}
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Code.Refusal() {
		return exitRefused
	}
	return exitFailed
}

// groupCommand is a command that only holds others. Cobra would take a
// misspelt one of those for a request for help, and exit with 0.
func groupCommand(command *cobra.Command, children ...*cobra.Command) *cobra.Command {
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
	command.AddCommand(children...)
	return command
}

// warn tells the person something on stderr.
func (e *environment) warn(format string, args ...any) {
	fmt.Fprintln(e.errOut, "gatehouse:", plain.Text(fmt.Sprintf(format, args...)))
}

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/control"
	"gatehouse/app/skills"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

func runCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE.js|SKILL",
		Short: "Run one script or skill as one task",
		Long: "Runs a script file, or a saved skill, and prints its result as JSON. Its log goes to\n" +
			"stderr. It joins the running core; with none, it asks its questions in this terminal.",
		Example: "  gatehouse run total.js\n" +
			"  gatehouse run open-orders --policy shop --input '{\"since\": \"2026-12-01\"}'\n" +
			"  gatehouse run nightly.js --unattended     for cron: never asks; exits with 3 if refused",
		Args: cobra.ExactArgs(1),
	}
	policy, folder := env.policyFlag(command), env.folderFlag(command)
	input := command.Flags().String("input", "", "the `JSON` that the script sees as input")
	unattended := command.Flags().Bool("unattended", false, "deny at once what would need approval, and list the missing rules")
	command.ValidArgsFunction = func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return env.skillNames(*policy), cobra.ShellCompDirectiveDefault
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		call, err := scriptCall(args[0], *input)
		if err != nil {
			return err
		}
		options := &task.Options{Policy: *policy, OneOff: true, Unattended: *unattended, Folder: *folder}
		client, leave, err := env.joinOrHost(command.Context(), options, !*unattended && env.interactive())
		if err != nil {
			return err
		}
		defer leave()
		return env.run(command.Context(), client, call)
	}
	return command
}

// scriptCall is the call that runs the named file or skill.
func scriptCall(target, input string) (task.Call, error) {
	call, args := task.Call{Tool: "run_skill", Client: "gatehouse run"}, map[string]any{"name": target}
	if ext := strings.ToLower(filepath.Ext(target)); ext == ".js" || ext == ".mjs" || strings.ContainsAny(target, "/"+string(os.PathSeparator)) {
		code, err := skills.ReadScript(target)
		if errors.Is(err, fs.ErrNotExist) {
			return call, usageError("there is no file %s; to run a saved skill, give its name without .js", target)
		} else if err != nil {
			return call, usageError("%w", err)
		}
		call.Tool, args = "run_script", map[string]any{"code": code}
	}
	if input != "" {
		var value json.RawMessage
		if err := json.Unmarshal([]byte(input), &value); err != nil {
			return call, usageError(`--input is not JSON (%w); write it as in --input '{"id": 7}'`, err)
		}
		args["input"] = value
	}
	call.Arguments = tools.Success(args).Value
	return call, nil
}

func (e *environment) run(ctx context.Context, client *control.Client, call task.Call) error {
	if err := e.checkPolicy(ctx, client); err != nil {
		return err
	}
	result, err := client.Call(ctx, call)
	if err != nil {
		return err
	}
	// The task is sealed before this command ends, so that what follows it finds the journal whole.
	_, _ = client.Call(ctx, task.Call{Tool: tools.TaskEnd})

	returned, logs, err := result.Ran()
	if err != nil {
		return err
	}
	for _, line := range logs {
		fmt.Fprintln(e.errOut, plain.Text(line))
	}
	if result.Error == nil {
		err = e.printJSON(returned)
	} else {
		e.warn("%v", result.Error)
		err = exitError{code: runExitCode(result.Error)}
	}
	e.reportMissing(ctx, client)
	return err
}

// checkPolicy fails if the client's policy cannot be loaded, and warns if it is not what the person may think.
func (e *environment) checkPolicy(ctx context.Context, client *control.Client) error {
	standing, err := client.Check(ctx)
	if err != nil {
		return usageError("%s", fault.From(err, fault.Invalid).Message)
	}
	if standing.Notice != "" {
		e.warn("%s", standing.Notice)
	}
	return nil
}

// reportMissing lists what the policy lacked when nobody could be asked, and reports whether it lacked anything.
func (e *environment) reportMissing(ctx context.Context, client *control.Client) bool {
	standing, _ := client.Check(ctx) // a core that has gone has nothing to add
	if len(standing.Missing) > 0 {
		e.warn("nobody could be asked. To allow these unasked, edit the policy:\n  %s", strings.Join(standing.Missing, "\n  "))
	}
	return len(standing.Missing) > 0
}

func runExitCode(failure *fault.Error) int {
	if failure.Code == fault.NotFound {
		return exitUsage
	}
	return exitCode(failure)
}

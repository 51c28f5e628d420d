package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gatehouse/app/control"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

func agentCommand(env *environment) *cobra.Command {
	command := &cobra.Command{
		Use:   `agent "PROMPT"`,
		Short: "Give the built-in agent a job",
		Long: "Runs the built-in agent as one task, with the model of [model] in the settings and the key of\n" +
			"`gatehouse connect model`. In a terminal it then takes follow-up messages. Its answer goes to\n" +
			"stdout; its tool calls and the running cost go to stderr. Ctrl-C stops it, and keeps its output.",
		Example: `  gatehouse agent "total last month's ad spend and write me a report" --folder ~/exports` + "\n" +
			`  gatehouse agent "summarise new reviews" --policy shop --unattended`,
		Args: cobra.MinimumNArgs(1),
	}
	policy, folder, asJSON := env.policyFlag(command), env.folderFlag(command), jsonFlag(command)
	unattended := command.Flags().Bool("unattended", false, "deny at once what would need approval, and take no follow-up")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, attended := command.Context(), !*unattended && env.interactive()
		chat := &chat{environment: env, screen: &chatScreen{env: env, asJSON: *asJSON}, unattended: *unattended}
		if attended {
			env.typed = make(chan string)
		}
		options := &task.Options{Policy: *policy, Folder: *folder, OneOff: true, ForModel: true, Unattended: *unattended}
		client, leave, err := env.joinOrHost(ctx, options, attended)
		if err != nil {
			return err
		}
		defer leave()
		if attended && !env.asksHere {
			go env.readTyped(ctx)
		}
		return chat.run(ctx, client, strings.Join(args, " "))
	}
	return command
}

// chat is one run of the agent command.
type chat struct {
	*environment
	screen     *chatScreen
	unattended bool
	reported   bool // the last failure has been shown
}

func (c *chat) run(ctx context.Context, client *control.Client, message string) error {
	if err := c.checkPolicy(ctx, client); err != nil {
		return err
	}
	var err error
	for more := true; more; message, more = c.followUp(ctx, err) {
		c.reported = false
		err = client.Say(ctx, message, c.screen.show)
		c.screen.endLine()
	}
	// Also after Ctrl-C, the task is sealed and the person is told what is left.
	ctx = context.WithoutCancel(ctx)
	if ended, endErr := client.Call(ctx, task.Call{Tool: tools.TaskEnd}); endErr == nil {
		c.reportKept(ended.Value)
	}
	missing := c.reportMissing(ctx, client)
	switch {
	case err == nil && missing && c.unattended:
		return exitError{code: exitRefused}
	case c.reported:
		return exitError{code: exitCode(err)}
	case fault.Is(err, fault.Invalid):
		return usageError("%s", fault.From(err, fault.Invalid).Message)
	}
	return err
}

// followUp returns the person's next message, if they are there and have one.
func (c *chat) followUp(ctx context.Context, last error) (message string, more bool) {
	if c.typed == nil || ctx.Err() != nil || last != nil && !fault.Is(last, fault.Network) && !fault.Is(last, fault.Limit) {
		return "", false
	}
	if last != nil {
		c.warn("%v", last)
		c.reported = true
	}
	fmt.Fprint(c.errOut, "\nYou (Enter alone ends): ")
	select {
	case message = <-c.typed:
	case <-ctx.Done():
		fmt.Fprintln(c.errOut)
	}
	return message, message != ""
}

// readTyped passes on the lines that are typed, where no approver is reading them.
func (e *environment) readTyped(ctx context.Context) {
	defer close(e.typed)
	for lines := bufio.NewScanner(e.in); lines.Scan(); {
		select {
		case e.typed <- strings.TrimSpace(lines.Text()):
		case <-ctx.Done():
			return
		}
	}
}

func (c *chat) reportKept(ended json.RawMessage) {
	var summary struct {
		Task string   `json:"task"`
		Kept []string `json:"kept"`
	}
	if json.Unmarshal(ended, &summary) == nil && summary.Task != "" && len(summary.Kept) > 1 {
		c.warn("kept: %s. `gatehouse export` lists the files that are not yet exported", strings.Join(summary.Kept, ", "))
	}
}

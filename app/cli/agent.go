package cli

import (
	"bufio"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"gatehouse/app/agent"
	"gatehouse/app/control"
	"gatehouse/app/kept"
	"gatehouse/app/task"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
)

const (
	maxTypedAhead = 1000 // lines
	// pastePause is the longest gap between the lines of one pasted message.
	pastePause = 50 * time.Millisecond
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
		// A reader that goes away, as `head` does, must not take a hosted core with it.
		signal.Ignore(syscall.SIGPIPE)
		chat := &chat{environment: env, screen: &chatScreen{env: env, asJSON: *asJSON}, unattended: *unattended}
		if attended {
			env.typed = make(chan string, maxTypedAhead)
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
		c.reportEnd(ctx, ended.Value)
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
	for len(c.typed) > 0 {
		<-c.typed // typed while the agent worked, and perhaps meant for a question
	}
	fmt.Fprint(c.errOut, "\nYou (Enter alone ends): ")
	select {
	case message = <-c.typed:
	case <-ctx.Done():
		fmt.Fprintln(c.errOut)
	}
	message = strings.TrimSpace(message + c.restOfPaste())
	return message, message != "" && ctx.Err() == nil
}

func (c *chat) restOfPaste() (rest string) {
	for {
		select {
		case line, open := <-c.typed:
			if !open {
				return rest
			}
			rest += "\n" + line
		case <-time.After(pastePause):
			return rest
		}
	}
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

// reportEnd gives the whole cost, in which an interrupted reply counts as its worst case, and the files that are left.
func (c *chat) reportEnd(ctx context.Context, ended json.RawMessage) {
	var summary struct {
		Task  string      `json:"task"`
		Usage guard.Usage `json:"usage"`
	}
	if json.Unmarshal(ended, &summary) != nil || summary.Task == "" {
		return
	}
	c.screen.show(agent.Event{Type: agent.EventCost, Spent: summary.Usage.Cost})
	// `gatehouse export` reports any failure to read them.
	_ = withDatabase(c.environment, func(db *sql.DB) error {
		tasks, err := kept.List(ctx, c.home, db)
		if slices.ContainsFunc(tasks, func(t kept.Task) bool { return t.ID == summary.Task }) {
			c.warn("some of its files are not exported; `gatehouse export %s` shows them", summary.Task)
		}
		return err
	})
}

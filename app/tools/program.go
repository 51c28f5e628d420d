package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/programs"
)

var runProgramTool = forScriptsToo(handle(newTool(Info{
	Name:  "run_program",
	Title: "Run a program",
	Description: "Runs one of the programs that list_access names, and returns {exit_code, stdout, stderr}. " +
		"It gets its arguments and stdin, and has no files or network.",
	Hints: Hints{ReadOnly: true},
},
	param{"name", text, required, "The program's name in the policy."},
	param{"args", texts, optional, "Its arguments. No shell reads them."},
	param{"stdin", text, optional, "Its standard input."},
), runProgram, recordProgram))

type programArgs struct {
	Name  string   `json:"name"`
	Args  []string `json:"args"`
	Stdin string   `json:"stdin"`
}

func runProgram(ctx context.Context, env *Env, args programArgs) Result {
	if slices.ContainsFunc(args.Args, func(arg string) bool { return strings.Contains(arg, "\x00") }) {
		return Failure(fault.New(fault.Invalid, "a program's argument cannot hold a NUL character; pass such data as stdin"))
	}
	program, decision, err := pinnedProgram(env.Guard.Rules().Policy, args.Name)
	if err != nil {
		return Failure(err)
	}
	permit, err := env.Guard.Authorize(ctx, guard.Action{Use: &guard.Use{
		Tool: "run_program", Decision: decision, Summary: fmt.Sprintf("Run the program %.80q", args.Name),
	}})
	if err != nil {
		return Failure(err)
	}
	call, input := programs.Pack(program, append([]string{args.Name}, args.Args...), args.Stdin)
	var exit programs.Exit
	output, err := env.job(ctx, programs.JobKind, call, input, &exit)
	permit.Finish(guard.Outcome{Err: err})
	if err != nil {
		return Failure(err)
	}
	stdout, stderr := exit.Streams(output)
	return Success(struct {
		ExitCode uint32 `json:"exit_code"`
		Stdout   string `json:"stdout"`
		Stderr   string `json:"stderr"`
	}{exit.Code, string(stdout), string(stderr)})
}

// pinnedProgram returns the decision on running a program and, if that allows it, the bytes that were hashed.
func pinnedProgram(policy *policies.Policy, name string) ([]byte, policies.Decision, error) {
	pin, named := policy.Programs[name]
	if !named {
		reason := fmt.Sprintf("the policy names no such program; it has %q", sortedKeys(policy.Programs))
		return nil, policies.Decision{Verdict: policies.Deny, Rule: "programs", Reason: reason}, nil
	}
	rule := "programs." + name
	program, err := programs.Load(pin.File)
	if err != nil {
		return nil, policies.Decision{}, fault.New(fault.NotFound, "the file of %s cannot be read: %v. Tell the person", rule, err)
	}
	if found := guard.Hash(program); found != pin.SHA256 {
		reason := fmt.Sprintf("its file has the SHA-256 %s, and the policy pins %s. If the change is theirs, the person can update sha256", found, pin.SHA256)
		return nil, policies.Decision{Verdict: policies.Deny, Rule: rule, Reason: reason}, nil
	}
	return program, policies.Decision{Verdict: policies.Allow, Rule: rule, Reason: "its file has the SHA-256 " + pin.SHA256}, nil
}

func recordProgram(env *Env, args programArgs) any {
	return struct {
		Name  string  `json:"name"`
		Args  string  `json:"args,omitempty"`
		Stdin *digest `json:"stdin,omitempty"`
	}{plain.Clip(env.Guard.Mask(args.Name), 100), plain.Clip(env.Guard.Mask(strings.Join(args.Args, " ")), 2<<10), digestOf([]byte(args.Stdin))}
}

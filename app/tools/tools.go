// Package tools is the table of what an agent can call. Every kind of caller
// uses this one table.
package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// The tools that act on the connection itself, which therefore carries them out.
const (
	Wait    = "wait"
	TaskEnd = "task_end"
)

// Info is what a client is told about a tool.
type Info struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Hints       Hints           `json:"hints"`
}

// Hints describe a tool's effects, as MCP's annotations do.
type Hints struct {
	ReadOnly    bool `json:"read_only"`
	Destructive bool `json:"destructive"`
	Idempotent  bool `json:"idempotent"`
	OpenWorld   bool `json:"open_world"`
}

// Tool is one row of the table.
type Tool struct {
	Info
	params []param
	// scriptable is set if a script may call it through api.tool.
	scriptable bool
	// scriptOnly is set if nothing else may, and it is not listed.
	scriptOnly bool
	run        func(ctx context.Context, env *Env, args json.RawMessage) Result
	// recorded returns what the journal keeps of the arguments.
	recorded func(env *Env, args json.RawMessage) any
}

// Image is a picture for a model that can see.
type Image struct {
	Type string `json:"type"` // its media type
	Data []byte `json:"data"`
}

// Result is a call's outcome: a JSON object, prose, or an error.
type Result struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Prose  string          `json:"prose,omitempty"`
	Images []Image         `json:"images,omitempty"`
	Error  *fault.Error    `json:"error,omitempty"`
	// Logs is what a script logged before it failed.
	Logs []string `json:"logs,omitempty"`
}

// Text returns the result as a model reads it.
func (r Result) Text() string {
	if r.Error == nil {
		return string(r.Value) + r.Prose
	}
	const maxError, maxLogs = 8 << 10, 8 << 10
	text := plain.Clip(r.Error.Error(), maxError)
	if r.Prose != "" {
		text += "\n\n" + r.Prose
	}
	if logs := strings.Join(r.Logs, "\n"); len(logs) > maxLogs {
		text += "\n\nThe end of its log:\n" + strings.ToValidUTF8(logs[len(logs)-maxLogs:], "")
	} else if logs != "" {
		text += "\n\nIts log:\n" + logs
	}
	return text
}

// Failure returns the result of a call that failed.
func Failure(err error) Result { return Result{Error: fault.From(err, fault.Invalid)} }

// Success returns the result whose value is v as JSON.
func Success(v any) Result {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return Failure(err)
	}
	return Result{Value: bytes.TrimSuffix(out.Bytes(), []byte("\n"))}
}

var table = slices.Concat(
	[]*Tool{listAccessTool, fetchTool, runScriptTool, saveSkillTool, listSkillsTool, runSkillTool, waitTool, taskEndTool},
	fileTools, []*Tool{fileSaveDownloadTool, runProgramTool}, browserTools,
)

// List returns the tools that a policy does not hide.
func List(policy *policies.Policy) []Info {
	var list []Info
	for _, tool := range table {
		if !policy.Tools.Hides(tool.Name) && !tool.scriptOnly {
			list = append(list, tool.Info)
		}
	}
	return list
}

// Find returns the named tool, if it exists and the policy does not hide it.
func Find(policy *policies.Policy, name string) (*Tool, error) { return find(policy, name, false) }

// FindForScript is Find for api.tool, which has some tools of its own.
func FindForScript(policy *policies.Policy, name string) (*Tool, error) {
	return find(policy, name, true)
}

func find(policy *policies.Policy, name string, forScript bool) (*Tool, error) {
	i := slices.IndexFunc(table, func(tool *Tool) bool { return tool.Name == name && (forScript || !tool.scriptOnly) })
	if i < 0 {
		return nil, fault.New(fault.NotFound, "there is no tool named %.80q; list the tools to see those that exist", name)
	}
	if rule, denied := policy.Tools.Denies(name); denied {
		return nil, fault.New(fault.Denied, "the tool %s is denied by %s. Do the job without it, or tell the person", name, rule)
	}
	return table[i], nil
}

// Run carries out a call whose arguments have passed Check.
func (t *Tool) Run(ctx context.Context, env *Env, args json.RawMessage) Result {
	return t.run(ctx, env, args)
}

// Recorded returns what the journal keeps of a call's arguments, or nil.
func (t *Tool) Recorded(env *Env, args json.RawMessage) any {
	if t.recorded == nil {
		return nil
	}
	return t.recorded(env, args)
}

var waitTool = newTool(Info{
	Name:  Wait,
	Title: "Wait for a pending call",
	Description: `A call that takes long, usually because the person has not yet answered a question, returns {"pending": ID} and goes on. ` +
		`Call wait with that ID to get its result, or pending again. Also gives the next part of a result that was cut ("more").`,
	Hints: Hints{ReadOnly: true},
}, param{"id", text, required, "The ID from `pending` or `more`."})

var taskEndTool = newTool(Info{
	Name:  TaskEnd,
	Title: "End the task",
	Description: "Ends the current task when the job is done, and reports what was destroyed and what was kept. " +
		"The next call starts a new task. Limits and refusals carry over, so this refills nothing.",
	Hints: Hints{Destructive: true, Idempotent: true},
})

package tools

import (
	"context"
	"encoding/json"
	"regexp"

	"gatehouse/app/skills"
	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/gate"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/isolate"
)

const scriptAPI = `Runs JavaScript in a sandbox and returns {result, logs}. The code is the body of an async function: use await, and return a JSON value. Filter and total in the script, and return only what you need.

It sees ` + "`input`" + ` and ` + "`api`" + `:
- api.fetch_with_oauth(service, urlOrPath, init?): a request with that service's credential, which you never see. list_access names the services.
- api.fetch(url, init?), or fetch: a request with no credential.
  Both are shaped as on the web: init {method, headers, body}; the reply has status, ok, headers, json(), text().
- api.call(skill, input?): runs a saved skill.
- api.tool(name, args): runs a browser_*, file_*, run_program or pause_for_human tool, so that one script can take many steps. A browser tool gives its text.
- await api.files.table(path, {sheet, header, delimiter, encoding}?): a CSV, TSV or XLSX file as an array of objects. CSV cells are strings: use api.number.
  Also api.files.list(folder?), read(path, {as: "bytes"}?), unzip(path), and write("out/NAME", text, bytes or rows for .csv or .xlsx).
- api.number(text), api.date(text): read "1 234,50" or "31.12.2026".
Also console, timers, URL, URLSearchParams, TextEncoder, TextDecoder, atob, btoa, structuredClone and Intl. There is no import, require, process or file system. Promise.all sends requests in parallel. JSON integers above 2^53 are read as BigInt.

The policy decides each request, and a write may wait for the person's approval. A refusal rejects with an Error whose code is denied, rejected, limit or the like: do not look for a way around it.

const reply = await api.fetch_with_oauth("shop", "/v1/orders?status=open");
const { orders } = await reply.json();
return orders.reduce((sum, order) => sum + order.total, 0);`

var inputParam = param{"input", anyJSON, optional, "What the script sees as `input`: an object, not JSON in a string."}

var runScriptTool = handle(newTool(Info{
	Name:        "run_script",
	Title:       "Run a script",
	Description: scriptAPI,
	Hints:       Hints{Destructive: true, OpenWorld: true},
},
	param{"code", text, required, "The body of an async function."},
	inputParam,
), runScript, recordScript)

type scriptArgs struct {
	Name  string          `json:"name"`
	Code  string          `json:"code"`
	Input json.RawMessage `json:"input"`
}

func runScript(ctx context.Context, env *Env, args scriptArgs) Result {
	if len(args.Code) > skills.MaxCode {
		return Failure(fault.New(fault.Limit, "a script may be at most %d bytes: pass data as input, or split the work", skills.MaxCode))
	}
	return env.run(ctx, isolate.Script{Code: args.Code, Input: args.Input})
}

func recordScript(env *Env, args scriptArgs) any {
	return struct {
		Name  string  `json:"name,omitempty"`
		Code  string  `json:"code,omitempty"`
		Input *digest `json:"input,omitempty"`
	}{plain.Clip(args.Name, 100), plain.Clip(env.Guard.Mask(args.Code), skills.MaxCode), digestOf(args.Input)}
}

// wrapsItself matches a script that ends by calling a function of its own, and dropping the value.
var wrapsItself = regexp.MustCompile(`(?m)(^(await )?main\(\)|^\}\)\(\));?\s*\z`)

func (e *Env) run(ctx context.Context, script isolate.Script) Result {
	ran, err := e.Isolates.Run(ctx, script, e.scriptLimits(), scriptHost{e, &guard.Group{}})
	if err != nil {
		return Result{Error: fault.From(err, fault.ScriptError), Logs: ran.Logs}
	}
	if string(ran.Value) == "null" && len(ran.Logs) == 0 && wrapsItself.MatchString(script.Code) {
		ran.Logs = []string{"Gatehouse: the script returned nothing. Its code is already a function's body, so end it with `return await main()` or the like."}
	}
	return Success(struct {
		Result json.RawMessage `json:"result"`
		Logs   []string        `json:"logs"`
	}{ran.Value, append([]string{}, ran.Logs...)})
}

func (e *Env) scriptLimits() isolate.Limits {
	// A body past bytes_out still reaches the guard, which asks the person about it.
	const largestBody = 64 << 20
	limits := e.Guard.Rules().Policy.Limits
	return isolate.Limits{Time: limits.ScriptTime, Memory: int64(limits.Memory), RequestBytes: largestBody}
}

// scriptHost is all that a script can reach.
type scriptHost struct {
	env *Env
	// together makes one question of the requests that a script sends at once.
	together *guard.Group
}

func (h scriptHost) Fetch(ctx context.Context, request isolate.Request) (*isolate.Reply, error) {
	reply, err := h.env.Gate.Do(ctx, gate.Request{
		Service: request.Service, Method: request.Method, URL: request.URL, Header: request.Header, Body: request.Body, Redirect: request.Redirect,
		Group: h.together,
	})
	if fault.Is(err, fault.Limit) {
		return nil, h.env.Guard.NameTeam(fault.From(err, fault.Limit))
	} else if err != nil {
		return nil, err
	}
	return &isolate.Reply{Status: reply.Status, URL: reply.URL, Redirected: reply.Redirected, Header: reply.Header, Body: reply.Body, Release: reply.Release}, nil
}

// Tool serves api.tool.
func (h scriptHost) Tool(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	tool, err := h.env.Find(name)
	if err != nil {
		return nil, err
	}
	if !tool.scriptable {
		return nil, fault.New(fault.Invalid, "api.tool runs the browser, file, run_program and pause_for_human tools, and %s is not one; use api.fetch or api.call", name)
	}
	if args, err = tool.Check(args); err != nil {
		return nil, err
	}
	switch result := h.env.Call(ctx, tool, args); {
	case result.Error != nil:
		return nil, result.Error
	case len(result.Value) > 0:
		return result.Value, nil
	default:
		return Success(result.Prose).Value, nil
	}
}

// Skill serves api.call. A policy that hides run_skill hides skills from scripts too.
func (h scriptHost) Skill(_ context.Context, name string) (isolate.Script, error) {
	if rule, denied := h.env.Guard.Rules().Policy.Tools.Denies("run_skill"); denied {
		return isolate.Script{}, fault.New(fault.Denied, "running a skill is denied by %s", rule)
	}
	return h.env.loadSkill(name)
}

package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"gatehouse/sandbox/fault"
)

// param is one argument of a tool. The schema that a client sees and the check
// of what it sends both come from it.
type param struct {
	name        string
	kind        kind
	required    bool
	description string
}

const (
	required = true
	optional = false
)

// kind is an argument's type.
type kind struct {
	schema string // the members of the JSON Schema that is advertised
	words  string
	starts string // the first characters of the JSON values that are accepted; empty for any
}

var (
	text    = kind{`"type":"string"`, "a string", `"`}
	object  = kind{`"type":"object"`, "an object", "{"}
	number  = kind{`"type":"number"`, "a number", "-0123456789"}
	boolean = kind{`"type":"boolean"`, "true or false", "tf"}
	texts   = listOf(text)
	// Clients handle an argument without a type badly, so these two name the
	// usual type and accept more.
	anyJSON    = kind{schema: object.schema}
	textOrJSON = kind{text.schema, "a string, an object or an array", `"{[`}
)

// oneOf is a string with few values. The tool checks which it was given.
func oneOf(values ...string) kind {
	return kind{text.schema + `,"enum":` + string(Success(values).Value), "one of " + strings.Join(values, ", "), `"`}
}

func listOf(element kind) kind {
	return kind{`"type":"array","items":{` + element.schema + "}", "an array", "["}
}

// objectOf is an object with those members.
func objectOf(params ...param) kind {
	var properties, needed []string
	for _, p := range params {
		schema := p.kind.schema
		if p.description != "" {
			schema += `,"description":` + string(Success(p.description).Value)
		}
		properties = append(properties, `"`+p.name+`":{`+schema+"}")
		if p.required {
			needed = append(needed, p.name)
		}
	}
	described := object
	described.schema += `,"properties":{` + strings.Join(properties, ",") + "}"
	if len(needed) > 0 {
		described.schema += `,"required":` + string(Success(needed).Value)
	}
	return described
}

func newTool(info Info, params ...param) *Tool {
	info.Schema = json.RawMessage("{" + objectOf(params...).schema + "}")
	return &Tool{Info: info, params: params}
}

// handle gives a tool its behaviour, with the arguments decoded into an A.
// The function recorded may be nil.
func handle[A any](t *Tool, run func(context.Context, *Env, A) Result, recorded func(*Env, A) any) *Tool {
	t.run = func(ctx context.Context, env *Env, raw json.RawMessage) Result {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return Failure(fault.New(fault.Invalid, "the arguments of %s do not fit its schema: %v", t.Name, err))
		}
		return run(ctx, env, args)
	}
	if recorded != nil {
		t.recorded = func(env *Env, raw json.RawMessage) any {
			var args A
			_ = json.Unmarshal(raw, &args) // run reports it, and what did decode is worth keeping
			return recorded(env, args)
		}
	}
	return t
}

// Check returns a call's arguments in one spelling, whatever their order and
// spacing were, or says what is wrong with them.
func (t *Tool) Check(args json.RawMessage) (json.RawMessage, error) {
	var given map[string]json.RawMessage
	if len(args) > 0 && json.Unmarshal(args, &given) != nil {
		return nil, fault.New(fault.Invalid, "the arguments of %s must be an object; it takes %s", t.Name, t.usage())
	}
	for name := range given {
		if !slices.ContainsFunc(t.params, func(p param) bool { return p.name == name }) {
			return nil, fault.New(fault.Invalid, "%s has no argument %.80q; it takes %s", t.Name, name, t.usage())
		}
	}
	out := bytes.NewBufferString("{")
	for _, p := range t.params {
		value := given[p.name]
		switch absent := len(value) == 0 || string(value) == "null"; {
		case absent && p.required:
			return nil, fault.New(fault.Invalid, "%s needs the argument %q; it takes %s", t.Name, p.name, t.usage())
		case absent:
			continue
		case p.kind.starts != "" && !strings.Contains(p.kind.starts, string(value[:1])):
			return nil, fault.New(fault.Invalid, "the argument %q of %s must be %s", p.name, t.Name, p.kind.words)
		}
		if out.Len() > 1 {
			out.WriteByte(',')
		}
		out.WriteString(`"` + p.name + `":`)
		if err := json.Compact(out, value); err != nil {
			return nil, fault.From(err, fault.Invalid)
		}
	}
	out.WriteByte('}')
	return out.Bytes(), nil
}

func (t *Tool) usage() string {
	if len(t.params) == 0 {
		return "none"
	}
	names := make([]string, len(t.params))
	for i, p := range t.params {
		if names[i] = p.name; !p.required {
			names[i] += "?"
		}
	}
	return strings.Join(names, ", ")
}

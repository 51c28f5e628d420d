package tools

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/isolate"
)

// fileOperation is a function of api.files. It gives a file's bytes, or else JSON.
type fileOperation struct {
	tools []string // a policy that hides one of these denies it
	run   func(ctx context.Context, env *Env, path string, data []byte) ([]byte, error)
}

var fileOperations = map[string]fileOperation{
	"list":  {[]string{"file_list"}, listForScript},
	"read":  {[]string{"file_read"}, readForScript},
	"table": {[]string{"file_read"}, readForScript},
	"write": {[]string{"file_write"}, writeForScript},
	"unzip": {[]string{"file_read", "file_save_download"}, unzipForScript},
}

// File serves api.files. Each operation is a call of its own in the journal.
func (h scriptHost) File(ctx context.Context, op string, head json.RawMessage, data []byte) (json.RawMessage, []byte, error) {
	operation, known := fileOperations[op]
	if !known {
		return nil, nil, fault.New(fault.Invalid, "api.files has no operation named %.80q", op)
	}
	var output []byte
	run := func(ctx context.Context, env *Env, args fileArgs) Result {
		for _, name := range operation.tools {
			if rule, denied := env.Guard.Rules().Policy.Tools.Denies(name); denied {
				return Failure(fault.New(fault.Denied, "api.files.%s is denied by %s, which hides %s", op, rule, name))
			}
		}
		var err error
		if output, err = operation.run(ctx, env, args.Path, data); err != nil {
			return Failure(err)
		}
		return Result{}
	}
	record := func(env *Env, args fileArgs) any {
		return struct {
			Path    string  `json:"path,omitempty"`
			Content *digest `json:"content,omitempty"`
		}{recordedPath(env, args.Path), digestOf(data)}
	}
	tool := handle(newTool(Info{Name: "api.files." + op}, param{"path", text, optional, "A path."}), run, record)
	args, err := tool.Check(head)
	if err != nil {
		return nil, nil, err
	}
	if result := h.env.Call(ctx, tool, args); result.Error != nil {
		return nil, nil, result.Error
	}
	return nil, output, nil
}

func listForScript(_ context.Context, env *Env, folder string, _ []byte) ([]byte, error) {
	listed, err := env.Files.List(folder)
	if err != nil {
		return nil, err
	}
	return json.Marshal(append([]files.File{}, listed...))
}

// readForScript masks here, since a script can respell a secret before it returns it.
func readForScript(_ context.Context, env *Env, name string, _ []byte) ([]byte, error) {
	data, err := env.Files.ReadAll(name, min(isolate.MaxFile, env.scriptLimits().Memory/2))
	return []byte(env.Guard.Mask(string(data))), err
}

func writeForScript(ctx context.Context, env *Env, name string, data []byte) ([]byte, error) {
	file, err := env.Files.Write(ctx, name, data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(file)
}

type refusedMember struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// unzipForScript puts the members that pass as downloads in a folder named after the archive.
func unzipForScript(ctx context.Context, env *Env, name string, _ []byte) ([]byte, error) {
	data, err := env.Files.ReadAll(name, isolate.MaxFile)
	if err != nil {
		return nil, err
	}
	members, err := env.unzip(ctx, data)
	if err != nil {
		failure := fault.From(err, fault.Invalid)
		return nil, failure.Reworded("%.200q cannot be unzipped: %s", name, failure.Message)
	}
	base := path.Base(strings.ReplaceAll(name, `\`, "/"))
	kept, refused := []string{}, []refusedMember{}
	for _, member := range members {
		if ctx.Err() != nil {
			return nil, fault.Interrupted(ctx)
		}
		// Packed, a credential that the server echoed could not be seen.
		content := []byte(env.Guard.Mask(string(member.Data)))
		file, err := env.Files.Admit(ctx, strings.TrimSuffix(base, path.Ext(base)), member.Name, content)
		switch refusal, ok := errors.AsType[*files.Refusal](err); {
		case ok:
			refused = append(refused, refusedMember{plain.Clip(env.Guard.Mask(member.Name), 300), refusal.Fault.Message})
		case err != nil:
			return nil, err
		default:
			kept = append(kept, file.Path)
		}
	}
	return json.Marshal(map[string]any{"paths": kept, "refused": refused})
}

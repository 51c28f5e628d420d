package worker

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/tables"
)

// fileCall is one call of a function of api.files.
type fileCall struct {
	*realm
	promise     *promise
	name, usage string
	path        string
}

// newFiles makes api.files. The core only moves the bytes, and all parsing is done here.
func (r *realm) newFiles() goja.Value {
	files := r.vm.NewObject()
	for _, f := range []struct {
		name, parameters string
		run              func(fileCall, goja.Value)
	}{
		{"list", "folder?", fileCall.plain},
		{"read", "path, {as, encoding}?", fileCall.read},
		{"write", "path, content", fileCall.write},
		{"table", "path, {sheet, header, delimiter, encoding}?", fileCall.table},
		{"unzip", "path", fileCall.plain},
	} {
		js.Check(files.Set(f.name, r.function(f.name, func(c goja.FunctionCall) goja.Value {
			call := fileCall{realm: r, promise: r.newPromise(), name: f.name, usage: "api.files." + f.name + "(" + f.parameters + ")"}
			return call.promise.attempt(func() {
				if path := c.Argument(0); goja.IsString(path) {
					call.path = path.String()
				} else if f.name != "list" || !absent(path) {
					call.misused("takes a path first, as text such as \"in/report.csv\"")
				}
				f.run(call, c.Argument(1))
			})
		})))
	}
	return files
}

func absent(value goja.Value) bool {
	return value == nil || goja.IsUndefined(value) || goja.IsNull(value)
}

func (c fileCall) misused(how string) { panic(c.vm.NewTypeError("%s %s", c.usage, how)) }

// refuse rejects the call for what is wrong with the file.
func (c fileCall) refuse(err error) goja.Value {
	failure := fault.From(err, fault.Invalid)
	c.promise.refuse(failure.Reworded("%.200q: %s", c.path, failure.Message))
	return goja.Undefined()
}

func (c fileCall) send(data []byte, then func(answer []byte) goja.Value) {
	c.callFile(c.promise, c.name, map[string]string{"path": c.path}, data, func(_ json.RawMessage, answer []byte) goja.Value { return then(answer) })
}

func (c fileCall) parseJSON(answer []byte) goja.Value {
	return js.Must(builtins.ParseJSON(c.vm, answer))
}

// plain is a function that the core answers in full.
func (c fileCall) plain(goja.Value) { c.send(nil, c.parseJSON) }

// options returns those that are given, as text. What is neither text nor an
// object is ignored, so that paths.map(api.files.table) works.
func (c fileCall) options(value goja.Value, known ...string) map[string]string {
	given := map[string]string{}
	if goja.IsString(value) {
		c.misused("takes its options as an object")
	}
	if object, ok := value.(*goja.Object); ok {
		for _, name := range object.Keys() {
			if !slices.Contains(known, name) {
				c.misused("has no option " + shorten(name, 80))
			}
			if option := object.Get(name); !absent(option) {
				given[name] = option.String()
			}
		}
	}
	return given
}

func (c fileCall) read(value goja.Value) {
	options := c.options(value, "as", "encoding")
	if !slices.Contains([]string{"", "text", "bytes"}, options["as"]) {
		c.misused(`reads as "text" or as "bytes"`)
	}
	c.send(nil, func(data []byte) goja.Value {
		if options["as"] == "bytes" {
			return js.Must(c.vm.New(c.vm.Get("Uint8Array"), c.vm.ToValue(c.vm.NewArrayBuffer(data))))
		}
		if bytes.HasPrefix(data, []byte("%PDF-")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
			return c.refuse(fault.New(fault.Invalid, `it is not text; use api.files.table for a sheet, api.tool("file_read", {path}) for a document, or {as: "bytes"}`))
		}
		text, err := tables.Decode(data, options["encoding"])
		if err != nil {
			return c.refuse(err)
		}
		return c.vm.ToValue(text)
	})
}

func (c fileCall) write(content goja.Value) {
	data, isBytes := builtins.Bytes(c.vm, content)
	switch {
	case isBytes:
		data = bytes.Clone(data)
	case goja.IsString(content) && strings.HasSuffix(strings.ToLower(c.path), ".xlsx"):
		c.misused("takes rows or bytes for an .xlsx file")
	case goja.IsString(content):
		data = []byte(content.String())
	case isArray(content):
		var err error
		if data, err = tables.Write(c.path, c.cellsOf(content)); err != nil {
			c.refuse(err)
			return
		}
	default:
		c.misused("takes text, bytes or an array of rows; for JSON, use JSON.stringify")
	}
	c.send(data, c.parseJSON)
}

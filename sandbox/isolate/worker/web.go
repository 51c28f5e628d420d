package worker

import (
	"bytes"
	"crypto/rand"
	"embed"
	"mime"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
)

//go:embed web/*.js
var webFiles embed.FS

var webClasses = []string{"Headers", "Request", "Response", "Blob", "File", "FormData", "AbortController", "AbortSignal", "DOMException"}

// webProgram joins the files into the body of one function, so that they share names that no script can see.
var webProgram = sync.OnceValue(func() *goja.Program {
	source := "(function (native) {"
	for _, name := range []string{"abort", "headers", "blob", "body", "fetch"} {
		source += string(js.Must(webFiles.ReadFile("web/" + name + ".js")))
	}
	source += "return {describeRequest, watchSignal, received, " + strings.Join(webClasses, ", ") + "}})"
	return goja.MustCompile("web", source, true)
})

func (r *realm) webPart(name string) goja.Value {
	if r.web == nil {
		r.web = r.invoke(js.Must(r.vm.RunProgram(webProgram())), r.webNatives()).ToObject(r.vm)
	}
	return r.web.Get(name)
}

// webNatives is the object `native`, whose types are in web/body.js.
func (r *realm) webNatives() goja.Value {
	vm := r.vm
	text := func(c goja.FunctionCall) []byte {
		data, _ := builtins.Bytes(vm, c.Argument(0))
		return toUTF8(data, c.Argument(1).String())
	}
	natives := vm.NewObject()
	for name, call := range map[string]js.Native{
		"setDeadline": r.setTimer(deadline),
		"boundary":    func(goja.FunctionCall) goja.Value { return vm.ToValue("----" + rand.Text()) },
		"text":        func(c goja.FunctionCall) goja.Value { return vm.ToValue(string(text(c))) },
		"json":        func(c goja.FunctionCall) goja.Value { return js.Must(builtins.ParseJSON(vm, text(c))) },
		"join": func(c goja.FunctionCall) goja.Value {
			var joined []byte
			vm.ForOf(c.Argument(0), func(part goja.Value) bool {
				if data, ok := builtins.Bytes(vm, part); ok {
					joined = append(joined, data...)
				} else {
					joined = append(joined, part.String()...)
				}
				return true
			})
			return vm.ToValue(vm.NewArrayBuffer(joined))
		},
	} {
		js.Check(natives.Set(name, r.function(name, call)))
	}
	return natives
}

// toUTF8 reads a body as its byte order mark says, else as its Content-Type says, else as UTF-8.
func toUTF8(data []byte, contentType string) []byte {
	if rest, ok := bytes.CutPrefix(data, []byte("\xEF\xBB\xBF")); ok {
		return rest
	}
	var charset encoding.Encoding
	if bytes.HasPrefix(data, []byte("\xFF\xFE")) || bytes.HasPrefix(data, []byte("\xFE\xFF")) {
		charset = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	} else if strings.Contains(contentType, "=") {
		_, parameters, _ := mime.ParseMediaType(contentType)
		charset, _ = htmlindex.Get(parameters["charset"])
	}
	if charset == nil || charset == unicode.UTF8 {
		return data
	}
	if decoded, err := charset.NewDecoder().Bytes(data); err == nil {
		return decoded
	}
	return data
}

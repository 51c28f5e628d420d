package builtins

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

func textHost(vm *goja.Runtime) host {
	return host{
		"encode": func(text string) goja.ArrayBuffer { return vm.NewArrayBuffer([]byte(text)) },
		"decoder": func(label string, fatal, ignoreBOM bool) map[string]any {
			charset, err := htmlindex.Get(label)
			if err != nil || charset == encoding.Replacement {
				panic(newError(vm, "RangeError", `The %.40q encoding is not supported; encodings are like "utf-8" or "windows-1251"`, label))
			}
			name, _ := htmlindex.Name(charset) // what Get returns has a name
			d := textDecoder{charset: charset, decoder: charset.NewDecoder(), fatal: fatal, stripBOM: !ignoreBOM && strings.HasPrefix(name, "utf-")}
			return map[string]any{"encoding": name, "decode": func(call goja.FunctionCall) goja.Value {
				var data []byte
				if !goja.IsUndefined(call.Argument(0)) {
					data = mustBytes(vm, call.Argument(0))
				}
				text, ok := d.decode(data, call.Argument(1).ToBoolean())
				if !ok {
					panic(vm.NewTypeError("The encoded data was not valid for encoding %s", name))
				}
				return vm.ToValue(text)
			}}
		},
	}
}

// textDecoder is the state of a TextDecoder between the chunks of a stream.
type textDecoder struct {
	charset         encoding.Encoding
	decoder         *encoding.Decoder
	fatal, stripBOM bool
	started         bool
	pending         []byte // the start of a character that the next chunk ends
}

func (d *textDecoder) decode(data []byte, stream bool) (string, bool) {
	if len(d.pending) > 0 {
		data = append(d.pending, data...)
	}
	out, used := d.convert(data, stream)
	d.pending = bytes.Clone(data[used:])
	ok := !d.fatal || !bytes.ContainsRune(out, utf8.RuneError) || d.encodesTo(out, data[:used])
	if len(out) > 0 && !d.started {
		if d.started = true; d.stripBOM {
			out = bytes.TrimPrefix(out, []byte("\uFEFF"))
		}
	}
	if !stream || !ok {
		d.started, d.pending = false, nil
		d.decoder.Reset()
	}
	return string(out), ok
}

func (d *textDecoder) convert(data []byte, stream bool) (out []byte, used int) {
	out = make([]byte, 0, len(data))
	if table, ok := d.charset.(*charmap.Charmap); ok {
		for _, b := range data {
			r := table.DecodeByte(b)
			if r == utf8.RuneError && b < 0xA0 { // the web reads these gaps as control characters
				r = rune(b)
			}
			out = utf8.AppendRune(out, r)
		}
		return out, len(data)
	}
	var chunk [4096]byte
	for {
		written, read, err := d.decoder.Transform(chunk[:], data[used:], !stream)
		out, used = append(out, chunk[:written]...), used+read
		if !errors.Is(err, transform.ErrShortDst) {
			return out, used
		}
	}
}

// encodesTo tells a U+FFFD that was in the data from one that marks a fault.
func (d *textDecoder) encodesTo(text, data []byte) bool {
	encoded, err := d.charset.NewEncoder().Bytes(text)
	return err == nil && bytes.Equal(encoded, data)
}

func btoa(call goja.FunctionCall, vm *goja.Runtime) goja.Value {
	var data []byte
	for _, r := range call.Argument(0).String() {
		if r > 0xFF {
			panic(namedError(vm, "InvalidCharacterError", "btoa takes only Latin-1; for other text, use new TextEncoder().encode(text).toBase64()"))
		}
		data = append(data, byte(r))
	}
	return vm.ToValue(base64.StdEncoding.EncodeToString(data))
}

func atob(call goja.FunctionCall, vm *goja.Runtime) goja.Value {
	text := strings.Join(strings.FieldsFunc(call.Argument(0).String(), func(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) }), "")
	if len(text)%4 == 0 {
		text = strings.TrimSuffix(strings.TrimSuffix(text, "="), "=")
	}
	data, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		panic(namedError(vm, "InvalidCharacterError", `atob was given text that is not base64; for base64url, use Uint8Array.fromBase64(text, {alphabet: "base64url"})`))
	}
	out := make([]byte, 0, len(data))
	for _, b := range data {
		out = utf8.AppendRune(out, rune(b))
	}
	return vm.ToValue(string(out))
}

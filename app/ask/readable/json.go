// Package readable lays out the body of a request for a person to judge. A
// layout leaves out nothing without saying so, and what cannot be laid out
// faithfully is left as it is. Time and memory are in proportion to the input.
package readable

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"gatehouse/internal/plain"
)

// Beyond these, JSON is left as it is. Indentation grows with the square of the depth.
const (
	maxJSON   = 1 << 20
	maxDepth  = 32
	maxValues = 100_000
)

// value is JSON as it was written: duplicate keys and long numbers are kept.
type value struct {
	kind  jsontext.Kind
	raw   string // of a scalar
	key   string // as written, if this is a member of an object
	items []*value
}

func (v *value) isScalar() bool { return v.kind != '{' && v.kind != '[' }

func (v *value) name() string { return unquote(v.key) }

func unquote(raw string) string {
	text, _ := jsontext.AppendUnquote(nil, raw) // a lone surrogate becomes U+FFFD
	return string(text)
}

func parseJSON(text string) (*value, bool) {
	p := parser{Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	v, ok := p.value(0)
	if !ok {
		return nil, false
	}
	_, err := p.ReadToken()
	return v, errors.Is(err, io.EOF)
}

type parser struct {
	*jsontext.Decoder
	values int
}

func (p *parser) value(depth int) (*value, bool) {
	if p.values++; p.values > maxValues || depth > maxDepth {
		return nil, false
	}
	v := &value{kind: p.PeekKind()}
	if v.isScalar() {
		raw, err := p.ReadValue()
		v.raw = string(raw)
		return v, err == nil
	}
	if _, err := p.ReadToken(); err != nil {
		return nil, false
	}
	for p.PeekKind() != '}' && p.PeekKind() != ']' {
		key := ""
		if v.kind == '{' {
			raw, err := p.ReadValue()
			if err != nil {
				return nil, false
			}
			key = string(raw)
		}
		item, ok := p.value(depth + 1)
		if !ok {
			return nil, false
		}
		item.key, v.items = key, append(v.items, item)
	}
	_, err := p.ReadToken()
	return v, err == nil
}

// JSON indents a JSON text, with each array of like objects as a table. Any other text is returned as it is.
func JSON(text string) string {
	if len(text) <= maxJSON {
		if v, ok := parseJSON(text); ok {
			return v.String()
		}
	}
	return text
}

func (v *value) String() string {
	var out strings.Builder
	v.write(&out, "")
	return out.String()
}

func (v *value) write(out *strings.Builder, indent string) {
	if v.isScalar() {
		out.WriteString(legible(v.raw))
		return
	}
	inner := indent + "  "
	out.WriteByte(byte(v.kind))
	if lines, ok := arrayTable(v, tableWidth-len(inner)); ok {
		out.WriteString("\n" + inner + strings.Join(lines, "\n"+inner))
	} else {
		for i, item := range v.items {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteString("\n" + inner)
			if item.key != "" {
				out.WriteString(legible(item.key) + ": ")
			}
			item.write(out, inner)
		}
	}
	if len(v.items) > 0 {
		out.WriteString("\n" + indent)
	}
	out.WriteString(v.closer())
}

func (v *value) closer() string {
	if v.kind == '{' {
		return "}"
	}
	return "]"
}

// legible spells out the \uXXXX escapes of visible characters in a valid JSON scalar.
func legible(raw string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(raw, '\\')
		if at < 0 {
			return plain.Line(out.String() + raw)
		}
		out.WriteString(raw[:at])
		raw = raw[at:]
		r, size := escaped(raw), 6
		if utf16.IsSurrogate(r) {
			r, size = utf16.DecodeRune(r, escaped(raw[6:])), 12
		}
		if plain.Visible(r) && !strings.ContainsRune("\"\\\ufffd", r) {
			out.WriteRune(r)
		} else {
			size = 2
			out.WriteString(raw[:size])
		}
		raw = raw[size:]
	}
}

// escaped returns the code of the \uXXXX that text begins with, or 0.
func escaped(text string) rune {
	if len(text) < 6 || !strings.HasPrefix(text, `\u`) {
		return 0
	}
	code, _ := strconv.ParseUint(text[2:6], 16, 16) // the decoder has checked it
	return rune(code)
}

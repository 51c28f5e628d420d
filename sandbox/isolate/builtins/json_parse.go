package builtins

import (
	"bytes"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/js"
)

const maxSafeInteger = 1<<53 - 1

// jsonParser builds goja values straight from the text. A token library in
// between doubles the time, and none keeps lone surrogates.
type jsonParser struct {
	vm        *goja.Runtime
	data      []byte
	at, depth int
	prototype *goja.Object
	items     []any        // the elements of all arrays that are still open
	seen      []seenString // rows repeat their keys and many of their values
}

type seenString struct {
	text    string
	value   goja.Value
	escaped bool // text is not filled in
}

func parse(vm *goja.Runtime, data []byte) goja.Value {
	p := jsonParser{vm: vm, data: data, prototype: vm.NewObject().Prototype()}
	slots := 8
	for slots < 4096 && slots*64 < len(data) {
		slots *= 2
	}
	p.seen = make([]seenString, slots)
	value := p.value()
	if p.peek(); p.at < len(data) {
		panic(p.unexpected())
	}
	return value
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.data); p.at++ {
		if c := p.data[p.at]; c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r') {
			return c
		}
	}
	return 0
}

// take consumes the very next byte if it is c.
func (p *jsonParser) take(c byte) bool {
	if p.at < len(p.data) && p.data[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *jsonParser) expect(c byte) {
	if p.peek() != c {
		panic(p.unexpected())
	}
	p.at++
}

func (p *jsonParser) unexpected() *goja.Object {
	if p.at >= len(p.data) {
		return newError(p.vm, "SyntaxError", "Unexpected end of JSON input")
	}
	position := 0
	for _, r := range string(p.data[:p.at]) {
		position += utf16.RuneLen(r)
	}
	r, _ := utf8.DecodeRune(p.data[p.at:])
	near := bytes.ToValidUTF8(p.data[max(0, p.at-20):min(len(p.data), p.at+20)], nil)
	return newError(p.vm, "SyntaxError", "Unexpected token %q in JSON at position %d, near %q", r, position, near)
}

func (p *jsonParser) value() goja.Value {
	switch p.peek() {
	case '"':
		return p.text().value
	case '{':
		return p.object()
	case '[':
		return p.array()
	case 't':
		return p.word("true", p.vm.ToValue(true))
	case 'f':
		return p.word("false", p.vm.ToValue(false))
	case 'n':
		return p.word("null", goja.Null())
	}
	return p.number()
}

func (p *jsonParser) word(word string, value goja.Value) goja.Value {
	for i := range len(word) {
		if !p.take(word[i]) {
			panic(p.unexpected())
		}
	}
	return value
}

// open enters an array or an object, and reports whether it has a first member.
func (p *jsonParser) open(end byte) bool {
	p.at++
	if p.depth++; p.depth > MaxDepth {
		panic(tooDeep(p.vm))
	}
	return p.peek() != end || p.next(end)
}

// next reports whether another member follows, and leaves the container if not.
func (p *jsonParser) next(end byte) bool {
	if p.peek() == ',' {
		p.at++
		return true
	}
	p.expect(end)
	p.depth--
	return false
}

func (p *jsonParser) array() goja.Value {
	start := len(p.items)
	for more := p.open(']'); more; more = p.next(']') {
		item := p.value()
		p.items = append(p.items, item)
	}
	array := p.vm.NewArray(p.items[start:]...)
	p.items = p.items[:start]
	return array
}

func (p *jsonParser) object() goja.Value {
	// Until it has a prototype, assigning is as safe as defining (no setter
	// runs, __proto__ is an ordinary key), and quicker.
	object := p.vm.CreateObject(nil)
	for more := p.open('}'); more; more = p.next('}') {
		if p.peek() != '"' {
			panic(p.unexpected())
		}
		key := p.text()
		p.expect(':')
		if key.escaped {
			key.text = key.value.String()
		}
		if !key.escaped || !strings.Contains(key.text, "\uFFFD") {
			js.Check(object.Set(key.text, p.value()))
		} else { // perhaps a lone surrogate, which a Go string cannot spell
			invoke(p.vm, global(p.vm, "Reflect"), "set", object, key.value, p.value())
		}
	}
	js.Check(object.SetPrototype(p.prototype))
	return object
}

// text reads a string.
func (p *jsonParser) text() seenString {
	p.at++
	rest := p.data[p.at:]
	var hash uint32
	var bits byte
	for i, c := range rest {
		if c == '"' && (bits < utf8.RuneSelf || utf8.Valid(rest[:i])) {
			p.at += i + 1
			slot := &p.seen[int(hash*0x9E3779B1>>16)&(len(p.seen)-1)]
			if slot.value == nil || slot.text != string(rest[:i]) {
				slot.text = string(rest[:i])
				slot.value = p.vm.ToValue(slot.text)
			}
			return *slot
		}
		if c < ' ' || c == '\\' || c == '"' {
			break
		}
		hash += hash<<5 + uint32(c)
		bits |= c
	}
	return p.escapedText()
}

func (p *jsonParser) escapedText() seenString {
	units := make([]uint16, 0, 64)
	for !p.take('"') {
		if p.at >= len(p.data) || p.data[p.at] < ' ' {
			panic(p.unexpected())
		}
		if p.take('\\') {
			units = append(units, p.escape())
			continue
		}
		r, size := utf8.DecodeRune(p.data[p.at:])
		units = utf16.AppendRune(units, r)
		p.at += size
	}
	return seenString{escaped: true, value: goja.StringFromUTF16(units)}
}

func (p *jsonParser) escape() uint16 {
	const written, meant = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if p.take('u') {
		if p.at+4 <= len(p.data) {
			if unit, err := strconv.ParseUint(string(p.data[p.at:p.at+4]), 16, 16); err == nil {
				p.at += 4
				return uint16(unit)
			}
		}
		panic(p.unexpected())
	}
	for i := range len(written) {
		if p.take(written[i]) {
			return uint16(meant[i])
		}
	}
	panic(p.unexpected())
}

// digits consumes at least one digit. The value is right for up to 18 of them.
func (p *jsonParser) digits() (value int64) {
	start := p.at
	for ; p.at < len(p.data) && p.data[p.at]-'0' <= 9; p.at++ {
		value = value*10 + int64(p.data[p.at]-'0')
	}
	if p.at == start {
		panic(p.unexpected())
	}
	return value
}

func (p *jsonParser) number() goja.Value {
	start := p.at
	negative := p.take('-')
	first := p.at
	var whole int64
	if !p.take('0') {
		whole = p.digits()
	}
	end := p.at
	if p.take('.') {
		p.digits()
	}
	if p.take('e') || p.take('E') {
		_ = p.take('+') || p.take('-')
		p.digits()
	}
	switch {
	case p.at > end || (negative && p.data[first] == '0'):
		number, _ := strconv.ParseFloat(string(p.data[start:p.at]), 64) // out of range is Infinity, as in JavaScript
		return p.vm.ToValue(number)
	case end-first > MaxDigits:
		panic(newError(p.vm, "RangeError", "an integer in JSON cannot have more than %d digits", MaxDigits))
	case end-first > 16 || whole > maxSafeInteger:
		number, _ := new(big.Int).SetString(string(p.data[start:end]), 10)
		return p.vm.ToValue(number)
	case negative:
		return p.vm.ToValue(-whole)
	}
	return p.vm.ToValue(whole)
}

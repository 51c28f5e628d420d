package policies

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"gatehouse/internal/textfile"
)

// MaxFileSize is the most bytes that a policy, service or settings file may have.
const MaxFileSize = 4 << 20

const (
	maxNesting = 16
	maxValues  = 250_000
	maxFaults  = 20
)

// document is a TOML file being read, with the faults found so far.
//
// It is built from the parser's syntax tree and not decoded into structs. That
// keeps each value's position, and keeps keys case-sensitive: a decoder would
// let a `Deny` silently replace a `deny`.
type document struct {
	name, hash string
	text       []byte
	lineStarts []int
	values     int
	tables     []*table
	faults     []*FileError
}

// value is a TOML value and its place in the file.
type value struct {
	kind      unstable.Kind // Table for every table; ArrayTable for a list of [[tables]]
	at, keyAt int
	text, raw string
	items     []*value
	keys      []string
	fields    map[string]*value
	defined   bool // a table that may not be opened again
}

// openDocument returns a file's top table. An error means that nothing more can be read from it.
func openDocument(name string, data []byte) (*table, error) {
	if len(data) > MaxFileSize {
		return nil, &FileError{name, 1, 1, fmt.Sprintf("the file is larger than the limit of %s", Size(MaxFileSize))}
	}
	text, err := textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.EncodingError](err); ok {
		return nil, &FileError{name, bad.Line, bad.Column, "this is not UTF-8 or UTF-16 text; save the file as UTF-8"}
	}
	sum := sha256.Sum256(data)
	d := &document{name: name, hash: hex.EncodeToString(sum[:]), text: text, lineStarts: []int{0}}
	for i, c := range text {
		if c == '\n' {
			d.lineStarts = append(d.lineStarts, i+1)
		}
	}
	d.checkBulk()
	root := d.parse()
	if len(d.faults) > 0 {
		return nil, d.err()
	}
	return d.open(root, ""), nil
}

func (d *document) parse() *value {
	var parser unstable.Parser
	parser.Reset(d.text)
	root := &value{kind: unstable.Table}
	section := root
	for len(d.faults) == 0 && parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			d.assign(section, node, 0)
		} else {
			section = d.section(root, node)
		}
	}
	if err := parser.Error(); err != nil {
		at := len(d.text)
		if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
			// The highlight is a slice of the text, so their capacities end at the same byte.
			at = min(max(cap(d.text)-cap(syntax.Highlight), 0), at)
		}
		line, _, _ := bytes.Cut(d.text[d.lineStarts[d.line(at)-1]:], []byte("\n"))
		d.fail(at, "%s", explainSyntax(err.Error(), string(line)))
	}
	return root
}

// descend follows a dotted key to the table that holds its last part. It returns nil after a fault.
func (d *document) descend(parent *value, node *unstable.Node) (holder *value, key string, at int) {
	parts := node.Key()
	for parts.Next() {
		key, at = string(parts.Node().Data), int(parts.Node().Raw.Offset)
		if parts.IsLast() {
			break
		}
		next := parent.fields[key]
		switch {
		case next == nil:
			next = parent.set(key, at, &value{kind: unstable.Table, at: at})
		case next.kind == unstable.ArrayTable:
			next = next.items[len(next.items)-1]
		case next.kind != unstable.Table:
			d.duplicate(key, at, next)
			return nil, "", 0
		}
		parent = next
	}
	return parent, key, at
}

func (v *value) set(key string, at int, field *value) *value {
	if v.fields == nil {
		v.fields = map[string]*value{}
	}
	field.keyAt = at
	v.keys, v.fields[key] = append(v.keys, key), field
	return field
}

func (d *document) duplicate(key string, at int, first *value) {
	d.fail(at, "%s is already defined on line %d; merge the two", quote(key), d.line(first.keyAt))
}

// section opens a [table] or a [[table]]. It returns nil after a fault.
func (d *document) section(root *value, header *unstable.Node) *value {
	holder, key, at := d.descend(root, header)
	if holder == nil {
		return nil
	}
	v := holder.fields[key]
	if v == nil {
		v = holder.set(key, at, &value{kind: header.Kind, at: at})
	}
	if v.kind != header.Kind || v.defined {
		d.duplicate(key, at, v)
		return nil
	}
	if v.kind == unstable.ArrayTable {
		v.items = append(v.items, &value{kind: unstable.Table, at: at})
		return v.items[len(v.items)-1]
	}
	v.defined = true
	return v
}

func (d *document) assign(parent *value, pair *unstable.Node, depth int) {
	holder, key, at := d.descend(parent, pair)
	switch {
	case holder == nil:
	case holder.fields[key] != nil:
		d.duplicate(key, at, holder.fields[key])
	default:
		holder.set(key, at, d.convert(pair.Value(), at, depth))
	}
}

func (d *document) convert(node *unstable.Node, near, depth int) *value {
	v := &value{kind: node.Kind, at: near, text: string(node.Data)}
	if raw := node.Raw; raw.Length > 0 {
		v.at = int(raw.Offset)
		v.raw = string(d.text[raw.Offset : raw.Offset+raw.Length])
	}
	if depth > maxNesting {
		d.fail(v.at, "values are nested more than the limit of %d deep", maxNesting)
	}
	if d.values++; d.values > maxValues {
		d.tooMany(v.at)
	}
	if node.Kind == unstable.InlineTable {
		v.kind, v.defined = unstable.Table, true
	}
	for children := node.Children(); len(d.faults) == 0 && children.Next(); {
		if v.kind == unstable.Table {
			d.assign(v, children.Node(), depth+1)
		} else {
			v.items = append(v.items, d.convert(children.Node(), v.at, depth+1))
		}
	}
	return v
}

func (d *document) line(at int) int {
	line, _ := slices.BinarySearch(d.lineStarts, at+1)
	return line
}

func (d *document) full() bool { return len(d.faults) >= maxFaults }

func (d *document) fail(at int, format string, args ...any) {
	if d.full() {
		return
	}
	line := d.line(at)
	column := utf8.RuneCount(d.text[d.lineStarts[line-1]:at]) + 1
	d.faults = append(d.faults, &FileError{d.name, line, column, fmt.Sprintf(format, args...)})
}

// err reports the keys that nothing read, and joins all faults in the file's order.
func (d *document) err() error {
	for _, t := range d.tables {
		t.rejectUnknownKeys()
	}
	slices.SortStableFunc(d.faults, func(a, b *FileError) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	var errs []error
	for _, fault := range d.faults {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}

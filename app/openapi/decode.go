package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"gatehouse/internal/textfile"
)

const (
	maxDepth  = 200
	maxValues = 2_000_000
)

var (
	errTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels, as no real description is; get a fresh copy", maxDepth)
	errTooMany = fmt.Errorf("it has more than the limit of %d values, counting what YAML aliases repeat; import a part of the API", maxValues)
)

// object is a JSON object or a YAML mapping. A value in a tree is an object, a
// []any, nil, or a string, which is what numbers and booleans become too.
type object = map[string]any

func decode(data []byte) (any, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return decodeYAML(text)
	}
	tree, err := decodeJSON(text)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if tree, err := decodeYAML(text); err == nil { // YAML too may begin with a brace
			return tree, nil
		}
		line := 1 + bytes.Count(text[:min(int(syntax.ByteOffset), len(text))], []byte("\n"))
		return nil, fmt.Errorf("it is not valid JSON: line %d: %s; mend it, or get a fresh copy", line, oneLine(fmt.Sprint(syntax.Err), 200))
	}
	return tree, err
}

// builder makes a tree within the limits.
type builder struct {
	values int
	open   map[*yaml.Node]bool // the anchors that are being expanded
}

func (b *builder) count(depth int) error {
	if b.values++; b.values > maxValues {
		return errTooMany
	}
	if depth > maxDepth {
		return errTooDeep
	}
	return nil
}

// set joins the objects of a repeated key, so that a path written twice loses no method.
func set(fields object, key string, value any) {
	earlier, wasObject := fields[key].(object)
	if later, isObject := value.(object); wasObject && isObject {
		maps.Copy(earlier, later)
		return
	}
	fields[key] = value
}

func decodeJSON(text []byte) (any, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	tree, err := new(builder).fromJSON(decoder, 0)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("it is not valid JSON: more follows its last brace; keep one document in the file")
	}
	return tree, nil
}

func (b *builder) fromJSON(decoder *jsontext.Decoder, depth int) (any, error) {
	if err := b.count(depth); err != nil {
		return nil, err
	}
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return nil, err
	}
	kind := token.Kind()
	if kind != '{' && kind != '[' {
		return token.String(), nil
	}
	var items []any
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		item, err := b.fromJSON(decoder, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.ReadToken(); err != nil || kind == '[' {
		return items, err
	}
	fields := make(object, len(items)/2)
	for i := 0; i+1 < len(items); i += 2 {
		key, _ := items[i].(string)
		set(fields, key, items[i+1])
	}
	return fields, nil
}

func decodeYAML(text []byte) (any, error) {
	// The library builds all its nodes before any can be counted.
	if countIndicators(text) > maxValues/2 {
		return nil, errTooMany
	}
	var top yaml.Node
	if err := yaml.Unmarshal(text, &top); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return nil, errTooDeep
		}
		return nil, fmt.Errorf("it is neither JSON nor YAML (%s); mend it, or get a fresh copy", oneLine(err.Error(), 200))
	}
	if len(top.Content) == 0 {
		return nil, errors.New("it is empty; get a fresh copy")
	}
	return (&builder{open: map[*yaml.Node]bool{}}).fromYAML(top.Content[0], 0)
}

// countIndicators counts the characters that may begin a YAML item, or a key and its value.
func countIndicators(text []byte) (count int) {
	for i, c := range text {
		switch c {
		case ',', '[', '{':
			count++
		case '-', ':', '?':
			if i+1 < len(text) && (text[i+1] <= ' ' || text[i+1] > '~') {
				count++
			}
		}
	}
	return count
}

func (b *builder) fromYAML(n *yaml.Node, depth int) (any, error) {
	if err := b.count(depth); err != nil {
		return nil, err
	}
	switch {
	case n.Kind == yaml.AliasNode:
		if b.open[n.Alias] {
			return nil, fmt.Errorf("it is cyclic: the YAML alias on line %d is inside its own anchor; use a $ref there", n.Line)
		}
		b.open[n.Alias] = true
		defer delete(b.open, n.Alias)
		return b.fromYAML(n.Alias, depth)
	case n.Tag == "!!null":
		return nil, nil
	case n.Kind == yaml.ScalarNode:
		b.values += len(n.Value) / 1024 // a long text that aliases repeat is hashed each time
		return n.Value, nil
	}
	items := make([]any, len(n.Content))
	for i, child := range n.Content {
		var err error
		if items[i], err = b.fromYAML(child, depth+1); err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.SequenceNode {
		return items, nil
	}
	return mapping(n, items), nil
}

// mapping pairs keys with values, and adds what the merge key << brings.
func mapping(n *yaml.Node, items []any) object {
	fields := make(object, len(items)/2)
	var merged []any
	for i := 0; i+1 < len(items); i += 2 {
		if n.Content[i].Tag != "!!merge" {
			key, _ := items[i].(string)
			set(fields, key, items[i+1])
		} else if list, ok := items[i+1].([]any); ok {
			merged = append(merged, list...)
		} else {
			merged = append(merged, items[i+1])
		}
	}
	for _, source := range merged {
		inherited, _ := source.(object)
		for key, value := range inherited {
			if _, own := fields[key]; !own {
				fields[key] = value
			}
		}
	}
	return fields
}

package openapi

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxHops     = 64        // in one chain of $refs
	maxSteps    = 5_000_000 // $refs let a small document ask for endless work
	maxWarnings = 30
)

// document is a tree that is being read. After its first error every part reads as empty.
type document struct {
	tree     any
	steps    int
	err      error
	warnings []string
	// unfollowed is set once a $ref has been warned of.
	unfollowed bool
}

func (d *document) root() node { return node{doc: d, value: d.tree} }

func (d *document) spend(steps int) bool {
	if d.steps += steps; d.steps > maxSteps && d.err == nil {
		d.err = fmt.Errorf("it takes more than the limit of %d steps to read, counting what $refs repeat; import a part of the API", maxSteps)
	}
	return d.err == nil
}

func (d *document) warn(format string, args ...any) {
	if len(d.warnings) < maxWarnings {
		d.warnings = appendNew(d.warnings, oneLine(fmt.Sprintf(format, args...), 600))
	}
}

// node is a place in a document. A part that is missing, or of another type, reads as empty.
type node struct {
	doc   *document
	value any
	// unknown is set where a $ref leads out of the document, or nowhere.
	unknown bool
}

func (n node) exists() bool { return n.value != nil }

func (n node) get(key string) node {
	fields, _ := n.value.(object)
	n.doc.spend(len(key) / 64)
	return n.doc.follow(fields[key])
}

func (n node) text() string {
	text, _ := n.value.(string)
	if !n.doc.spend(min(len(text), 64<<10) / 64) {
		return ""
	}
	return text[:min(len(text), 64<<10)]
}

func (n node) isTrue() bool { return strings.EqualFold(n.text(), "true") }

func (n node) keys() []string {
	fields, _ := n.value.(object)
	for key := range fields {
		if !n.doc.spend(1 + len(key)/64) {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(fields))
}

func (n node) items() []node {
	values, _ := n.value.([]any)
	if !n.doc.spend(len(values)) {
		return nil
	}
	items := make([]node, len(values))
	for i, value := range values {
		items[i] = n.doc.follow(value)
	}
	return items
}

// follow goes along a chain of $refs. What stands beside a $ref overrides what it leads to.
func (d *document) follow(value any) node {
	var beside object
	for hops := 0; d.spend(1); hops++ {
		fields, _ := value.(object)
		ref, isRef := fields["$ref"].(string)
		if len(beside) > 0 || isRef && len(fields) > 1 {
			d.spend(len(fields) + len(beside))
			joined := object{}
			maps.Copy(joined, fields)
			maps.Copy(joined, beside)
			delete(joined, "$ref")
			beside, value = joined, joined
		}
		if !isRef {
			return node{doc: d, value: value}
		}
		if hops == maxHops {
			d.err = fmt.Errorf("it is cyclic: the $ref %q leads on to more than %d others and never to a value; mend that $ref", oneLine(ref, 120), maxHops)
			break
		}
		if value = d.find(ref); value == nil {
			if !d.unfollowed {
				d.warn("$refs that lead out of the document or nowhere, such as %q, were not followed; bundle it into one file to have them", oneLine(ref, 120))
			}
			d.unfollowed = true
			return node{doc: d, value: beside, unknown: true}
		}
	}
	return node{doc: d}
}

// find returns what a $ref names within the document, or nil.
func (d *document) find(ref string) any {
	pointer, local := strings.CutPrefix(ref, "#/")
	if !local || !d.spend(len(ref)/16) {
		return nil
	}
	if decoded, err := url.PathUnescape(pointer); err == nil {
		pointer = decoded
	}
	value := d.tree
	for key := range strings.SplitSeq(pointer, "/") {
		switch parent := value.(type) {
		case object:
			value = parent[strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

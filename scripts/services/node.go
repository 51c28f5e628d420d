package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDepth ends a circle of references.
const maxDepth = 8

// files holds the parsed files of one description, and the first fault met in them.
type files struct {
	parsed map[string]any
	err    error
}

// node is a place in a description. It follows $ref within a file and to files
// on disk. A part that is missing reads as empty.
type node struct {
	value any
	path  string
	files *files
}

func openDescription(path string) (node, error) {
	f := &files{parsed: map[string]any{}}
	root := f.open(path)
	return root, f.err
}

func (f *files) open(path string) node {
	value, known := f.parsed[path]
	if !known {
		data, err := os.ReadFile(filepath.Clean(path))
		switch {
		case err != nil:
		case filepath.Ext(path) == ".json":
			err = json.Unmarshal(data, &value)
		default:
			err = yaml.Unmarshal(data, &value)
		}
		if err != nil && f.err == nil {
			f.err = fmt.Errorf("read %s: %w", path, err)
		}
		f.parsed[path] = value
	}
	return node{value, path, f}
}

func (n node) field(key string) node {
	fields, _ := n.value.(map[string]any)
	return node{fields[key], n.path, n.files}
}

func (n node) resolved() node {
	for range maxDepth {
		ref := n.field("$ref").text()
		file, pointer, _ := strings.Cut(ref, "#")
		if file == "" && pointer == "" || pointer == "" && filepath.Ext(file) == "" { // the latter is a Google schema's name
			break
		}
		if file != "" {
			n.path = filepath.Join(filepath.Dir(n.path), file)
		}
		n = n.files.open(n.path)
		for key := range strings.FieldsFuncSeq(pointer, func(r rune) bool { return r == '/' }) {
			n = n.field(key)
		}
	}
	return n
}

func (n node) get(keys ...string) node {
	for _, key := range keys {
		n = n.field(key).resolved()
	}
	return n
}

func (n node) keys() []string {
	fields, _ := n.value.(map[string]any)
	return slices.Sorted(maps.Keys(fields))
}

func (n node) items() []node {
	values, _ := n.value.([]any)
	var items []node
	for _, value := range values {
		items = append(items, node{value, n.path, n.files}.resolved())
	}
	return items
}

func (n node) text() string {
	text, _ := n.value.(string)
	return text
}

func (n node) texts() []string {
	var texts []string
	for _, item := range n.items() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n node) isTrue() bool { return n.value == true }

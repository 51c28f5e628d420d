package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxOperations = 10_000
	maxParams     = 40
)

var (
	methods = []string{"get", "head", "post", "put", "patch", "delete", "options", "trace", "query"}
	// readOnlyMarks are the extensions that say whether an operation only reads, less case and punctuation.
	readOnlyMarks = []string{"xreadonly", "xreadonlymethod", "xreadonlyoperation", "xreadonlyhint", "xisreadonly"}
)

// mark is what a document says of an operation's effect.
type mark int

const (
	unmarked mark = iota
	readOnly
	notReadOnly
)

type operation struct {
	method, origin  string
	route           route
	mark            mark
	unknown         bool // its description is behind a $ref that was not followed
	summary, params string
	security        node
}

func readOperations(root node, servers servers) ([]*operation, error) {
	var operations []*operation
	paths := root.get("paths")
	for _, path := range paths.keys() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item := paths.get(path)
		for _, method := range methods {
			described := item.get(method)
			// Of a path described elsewhere nothing is known, so a neighbour's wildcard must not take it in.
			hidden := item.unknown && !described.exists()
			if !described.exists() && !hidden {
				continue
			}
			op, err := readOperation(path, item, described, servers)
			if err != nil {
				return nil, err
			}
			op.method, op.unknown = strings.ToUpper(method), hidden || described.unknown
			if !op.security.exists() {
				op.security = root.get("security")
			}
			if operations = append(operations, op); len(operations) > maxOperations {
				return nil, fmt.Errorf("it has more than the limit of %d operations; import a part of the API", maxOperations)
			}
		}
	}
	switch {
	case slices.ContainsFunc(operations, func(op *operation) bool { return !op.unknown }):
		return operations, nil
	case root.doc.unfollowed:
		return nil, errors.New("all its operations are behind $refs that lead out of it, and those are never followed; bundle it into one file first")
	}
	return nil, errors.New(`it has no operations under "paths"; check that it is the whole description`)
}

func readOperation(path string, item, described node, servers servers) (*operation, error) {
	server, err := servers.of(item, described)
	if err != nil {
		return nil, err
	}
	if len(server.base)+len(path) > maxPath {
		return nil, fmt.Errorf("the path %q is longer than the limit of %d bytes; take it out", oneLine(path, 60), maxPath)
	}
	op := &operation{
		origin:   server.origin,
		route:    newRoute(server.base + "/" + path),
		mark:     markOf(described),
		params:   paramsOf(item, described),
		security: described.get("security"),
	}
	if markOf(item) == notReadOnly {
		op.mark = notReadOnly
	}
	op.summary = oneLine(cmp.Or(described.get("summary").text(), described.get("description").text(), described.get("operationId").text()), 100)
	if described.get("deprecated").isTrue() {
		op.summary = strings.TrimSpace(op.summary + " (deprecated)")
	}
	return op, nil
}

// markOf takes marks that disagree, and any value but true, to mean a write.
func markOf(described node) (m mark) {
	for _, key := range described.keys() {
		switch name := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(key), "-", ""), "_", ""); {
		case !slices.Contains(readOnlyMarks, name):
		case described.get(key).isTrue():
			m = max(m, readOnly)
		default:
			m = notReadOnly
		}
	}
	return m
}

// paramsOf names the parameters in the path and the query, and the body's own fields.
func paramsOf(item, described node) string {
	var p params
	for _, param := range append(described.get("parameters").items(), item.get("parameters").items()...) {
		switch in := param.get("in").text(); in {
		case "body":
			p.addFields(param.get("schema"), 0)
		case "path", "query", "formData":
			p.add(param.get("name").text(), in == "path" || param.get("required").isTrue())
		}
	}
	content := described.get("requestBody").get("content")
	if types := content.keys(); len(types) > 0 {
		json := slices.IndexFunc(types, func(t string) bool { return strings.Contains(t, "json") })
		p.addFields(content.get(types[max(json, 0)]).get("schema"), 0)
	}
	names := slices.Concat(p.required, p.optional)
	if len(names) > maxParams {
		names = append(names[:maxParams], "…")
	}
	return strings.Join(names, ", ")
}

type params struct{ required, optional []string }

func (p *params) add(name string, required bool) {
	switch name = strings.ReplaceAll(oneLine(name, 40), ",", ""); {
	case name == "" || slices.Contains(p.required, name) || slices.Contains(p.optional, name+"?"):
	case required && len(p.required) <= maxParams:
		p.required = append(p.required, name)
	case !required && len(p.optional) <= maxParams:
		p.optional = append(p.optional, name+"?")
	}
}

// addFields stops at a small depth, since schemas may well contain themselves.
func (p *params) addFields(schema node, depth int) {
	required := map[string]bool{}
	for _, name := range schema.get("required").items() {
		required[name.text()] = true
	}
	for _, name := range schema.get("properties").keys() {
		p.add(name, required[name])
	}
	if depth < 3 {
		for _, part := range schema.get("allOf").items() {
			p.addFields(part, depth+1)
		}
	}
}

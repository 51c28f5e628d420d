package main

import (
	"regexp"
	"slices"
	"strings"
)

// operation holds facts about an operation, and none of the vendor's sentences.
type operation struct {
	method, origin, path string
	words, params        string
	read                 bool // by the vendor's own mark
	openEnded            bool // the last placeholder may hold slashes
}

// openAPI lists an OpenAPI 3 document's operations, each as finish completes it.
func openAPI(root node, finish func(op *operation, item, source node)) []operation {
	var operations []operation
	for _, path := range root.get("paths").keys() {
		item := root.get("paths", path)
		for _, method := range []string{"get", "post", "put", "patch", "delete"} {
			source := item.get(method)
			if source.value == nil {
				continue
			}
			op := operation{method: strings.ToUpper(method), path: path, words: wordsOf(source.get("operationId").text())}
			var inURL []string
			for _, p := range slices.Concat(item.get("parameters").items(), source.get("parameters").items()) {
				name, in := p.get("name").text(), p.get("in").text()
				if in == "path" || in == "query" {
					inURL = append(inURL, marked(name, p.get("required").isTrue()))
				}
				op.openEnded = op.openEnded || p.get("x-multi-segment").isTrue() && strings.HasSuffix(path, "/{"+name+"}")
			}
			op.params = joinParams(inURL, bodyFields(source.get("requestBody", "content")))
			finish(&op, item, source)
			if source.get("deprecated").isTrue() {
				op.words += " (deprecated)"
			}
			operations = append(operations, op)
		}
	}
	return operations
}

func bodyFields(content node) []string {
	for _, kind := range content.keys() {
		schema := content.get(kind, "schema")
		if items := schema.get("items"); items.value != nil {
			return []string{"[" + strings.Join(fieldsOf(items, 0), ", ") + "]"}
		}
		if fields := fieldsOf(schema, 0); fields != nil {
			return fields
		}
	}
	return nil
}

func fieldsOf(schema node, depth int) []string {
	if depth > maxDepth {
		return nil
	}
	var fields []string
	required := schema.get("required").texts()
	for _, name := range schema.get("properties").keys() {
		fields = append(fields, marked(name, slices.Contains(required, name)))
	}
	for _, part := range schema.get("allOf").items() {
		fields = append(fields, fieldsOf(part, depth+1)...)
	}
	for _, choice := range slices.Concat(schema.get("oneOf").items(), schema.get("anyOf").items()) {
		for _, field := range fieldsOf(choice, depth+1) {
			fields = append(fields, marked(strings.TrimSuffix(field, "?"), false))
		}
	}
	slices.Sort(fields)
	return slices.CompactFunc(fields, func(a, b string) bool { return strings.TrimSuffix(a, "?") == strings.TrimSuffix(b, "?") })
}

func marked(name string, required bool) string {
	if required {
		return name
	}
	return name + "?"
}

func joinParams(inURL, inBody []string) string {
	params := strings.Join(inURL, ", ")
	if len(inBody) > 0 {
		params = strings.TrimPrefix(params+"; body: "+strings.Join(inBody, ", "), "; ")
	}
	return params
}

var (
	wordStart = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	word      = regexp.MustCompile(`[a-z][a-z\d]*`)
	filler    = regexp.MustCompile(`^(api|v\d+)$`)
)

// wordsOf parts an identifier into its words, each once.
func wordsOf(id string) string {
	var words []string
	for _, w := range word.FindAllString(strings.ToLower(wordStart.ReplaceAllString(id, "$1$3 $2$4")), -1) {
		if !filler.MatchString(w) && !slices.Contains(words, w) {
			words = append(words, w)
		}
	}
	return strings.Join(words, " ")
}

// serverOf returns the production origin that the first of the places to have one names, or "".
func serverOf(places ...node) string {
	for _, place := range places {
		for _, server := range place.get("servers").items() {
			if url := server.get("url").text(); !strings.Contains(url, "sandbox") {
				return url
			}
		}
	}
	return ""
}

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gatehouse/policies"
)

// render replaces what stands between each "# BEGIN generated NAME" and its
// "# END generated" in a service's file. All else there stays.
func render(text string, operations []operation) (string, error) {
	slices.SortStableFunc(operations, func(a, b operation) int { return cmp.Compare(a.path, b.path) })
	var reads, writes, described []string
	for _, op := range operations {
		switch {
		case op.read:
			reads = append(reads, op.pattern())
		case op.method == "GET" || slices.ContainsFunc(operations, op.passesFor):
			writes = append(writes, op.pattern())
		}
		described = append(described, op.entry())
	}
	blocks := map[string][]string{"operations": described}
	if reads != nil {
		blocks["reads"], blocks["writes"] = asItems(reads), asItems(writes)
	} else if strings.Contains(text, "# BEGIN generated reads") {
		return "", fmt.Errorf("none of the %d operations is marked as a read; has the vendor changed its marks?", len(operations))
	}
	for name, lines := range blocks {
		head, rest, begun := strings.Cut(text, "# BEGIN generated "+name+"\n")
		_, tail, ended := strings.Cut(rest, "# END generated")
		if !begun || !ended {
			return "", fmt.Errorf("it has no block from `# BEGIN generated %s` to `# END generated`", name)
		}
		indent := head[strings.LastIndexByte(head, '\n')+1:]
		lines = slices.Concat([]string{"# BEGIN generated " + name}, lines, []string{"# END generated"})
		text = head + strings.Join(lines, "\n"+indent) + tail
	}
	return text, check(text)
}

func check(text string) error {
	service, err := policies.ParseService("generated", "the result", []byte(text), nil)
	if err != nil {
		return err
	}
	for _, op := range service.Operations {
		if op.Origin != "" && !slices.Contains(service.Origins, op.Origin) {
			return fmt.Errorf("%s is at a new origin; add that to origins if the credential should go there", op)
		}
	}
	return nil
}

func asItems(patterns []string) []string {
	var items []string
	for _, pattern := range patterns {
		if item := fmt.Sprintf("%q,", pattern); !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// varying is a segment with a placeholder. A pattern cannot match a part of a segment.
var varying = regexp.MustCompile(`[^/]*\{[^/]*`)

// pattern names no origin, so that it holds for a file that replaces the origins.
func (op operation) pattern() string {
	pattern := op.method + " " + varying.ReplaceAllString(op.path, "*")
	if op.openEnded {
		pattern += "*"
	}
	return pattern
}

// passesFor reports whether some request for op would match the pattern of a read.
func (op operation) passesFor(read operation) bool {
	if !read.read || read.method != op.method {
		return false
	}
	mine, theirs := strings.Split(op.pattern(), "/"), strings.Split(read.pattern(), "/")
	for i, segment := range theirs {
		if segment == "**" {
			return true
		}
		if i == len(mine) || segment != "*" && segment != mine[i] {
			return false
		}
	}
	return len(mine) == len(theirs)
}

func (op operation) entry() string {
	var fields []string
	if op.words != "" {
		fields = append(fields, fmt.Sprintf("summary = %q", strings.TrimSpace(op.words)))
	}
	if op.params != "" {
		fields = append(fields, fmt.Sprintf("params = %q", op.params))
	}
	return fmt.Sprintf("%q = { %s }", op.method+" "+op.origin+op.path, strings.Join(fields, ", "))
}

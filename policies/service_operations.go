package policies

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Described is one entry of a service's [operations]. It tells an agent what
// can be called, and permits nothing.
type Described struct {
	Method  string
	Path    string // with a {name} for each part that varies
	Origin  string // empty if the key gives none
	Summary string
	Params  string // names parted by commas; a ? marks an optional one
}

// String spells the operation as its key does.
func (d Described) String() string { return d.Method + " " + d.Origin + d.Path }

func (t *table) operations(key string, dst *[]Described) {
	inner := t.table(key)
	if !t.has(key) {
		return
	}
	*dst = make([]Described, 0, len(inner.keys))
	for _, name := range inner.keys {
		d, err := parseDescribed(name)
		if err != nil {
			t.doc.fail(inner.fields[name].keyAt, "bad operation %s in %s: %v", quote(name), inner.name, err)
		}
		entry := inner.table(name)
		entry.text("summary", &d.Summary)
		entry.text("params", &d.Params)
		*dst = append(*dst, d)
	}
}

func parseDescribed(text string) (d Described, err error) {
	words := strings.Fields(text)
	if len(words) != 2 || len(text) > maxPatternSize || strings.ContainsFunc(text, isInvisible) {
		return d, errors.New(`write one method and one path, as in "GET /v1/orders/{id}"`)
	}
	d.Method, d.Path = strings.ToUpper(words[0]), words[1]
	if !slices.Contains(knownMethods, d.Method) {
		return d, fmt.Errorf("unknown method %s; did you mean %q?", quote(d.Method), nearest(d.Method, knownMethods))
	}
	if d.Path[0] == '/' {
		return d, nil
	}
	scheme, rest, found := strings.Cut(d.Path, "://")
	if !found {
		return d, fmt.Errorf("a path begins with a slash; write %s", quote(d.Method+" /"+d.Path))
	}
	authority, path, _ := strings.Cut(rest, "/")
	d.Path = "/" + path
	d.Origin, err = cleanOrigin(scheme + "://" + authority)
	return d, err
}

// homeOf returns the origin at which [operations] places a path, or "". An
// origin that is not the service's counts for nothing, so that a file which
// extends another and replaces its origins keeps its lists.
func (s *Service) homeOf(method, path string) string {
	home, best := "", -1
	for _, d := range s.Operations {
		if d.Origin == "" || d.Method != method && (method != "HEAD" || d.Method != "GET") {
			continue
		}
		if fixed := d.fit(path); fixed > best && slices.Contains(s.Origins, d.Origin) {
			home, best = d.Origin, fixed
		}
	}
	return home
}

// fit counts the fixed segments that path shares with d, and is -1 if path is not d's.
func (d Described) fit(path string) (fixed int) {
	if strings.Count(path, "/") != strings.Count(d.Path, "/") {
		return -1
	}
	for want := range strings.SplitSeq(d.Path, "/") {
		var got string
		got, path, _ = strings.Cut(path, "/")
		if want == got {
			fixed++
		} else if !strings.Contains(want, "{") {
			return -1
		}
	}
	return fixed
}

// placed lists the operations that say where a bare path goes.
func (s *Service) placed() []string {
	var keys []string
	for _, d := range s.Operations {
		if d.Origin != "" && len(s.Origins) > 1 {
			keys = append(keys, d.String())
		}
	}
	return keys
}

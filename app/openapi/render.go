package openapi

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"gatehouse/policies"
	"gatehouse/policies/schema"
)

// render writes the file. Whatever comes from the document has been through
// oneLine, isPlain or isWord, and Go quotes such text just as TOML does.
func (a *api) render() []byte {
	var b bytes.Buffer
	b.WriteString(schema.Line(policies.ServiceKind))
	b.WriteString("# Proposed by `gatehouse service import`. Read it before you connect the service.\n")
	for _, warning := range a.warnings {
		fmt.Fprintf(&b, "# About the document: %s.\n", warning)
	}
	b.WriteString("version = 1\n")
	if a.title != "" {
		fmt.Fprintf(&b, "title = %q\n", a.title)
	}
	b.WriteString("\n# REVIEW: the credential is sent to these origins.\n" + textList("origins", a.origins))
	writeList(&b, "reads", a.reads, "Agents may call these without asking; whatever is not here is a write.\n"+
		"# REVIEW marks a guess, since some APIs change things by GET. Move any that does to writes.")
	writeList(&b, "writes", a.writes, "Writes that could be taken for reads. This list beats reads.")
	writeList(&b, "each_time", a.eachTime, "Suggested: writes that are approved one at a time. Add those that send, share or pay.")
	b.WriteString("\n[auth]\n" + a.auth)
	a.writeOperations(&b)
	return b.Bytes()
}

func writeList(b *bytes.Buffer, key string, entries []entry, about string) {
	fmt.Fprintf(b, "\n# %s\n%s = [", about, key)
	seen := map[string]bool{}
	for _, e := range entries {
		if !seen[e.pattern] {
			fmt.Fprintf(b, "\n  %q,%s", e.pattern, strings.TrimSuffix(" # "+oneLine(e.comment, 240), " # "))
		}
		seen[e.pattern] = true
	}
	if len(entries) > 0 {
		b.WriteByte('\n')
	}
	b.WriteString("]\n")
}

func (a *api) writeOperations(b *bytes.Buffer) {
	b.WriteString("\n# What agents find with list_access. It permits nothing.\n[operations]\n")
	seen := map[string]bool{}
	for _, op := range a.operations {
		key := op.method + " " + a.originOf(op) + op.route.shown
		if op.unknown || op.route.odd || seen[key] {
			continue
		}
		seen[key] = true
		fields := []string{"summary = " + strconv.Quote(op.summary)}
		if op.params != "" {
			fields = append(fields, "params = "+strconv.Quote(op.params))
		}
		b.WriteString(inlineTable(strconv.Quote(key), fields))
	}
}

func inlineTable(key string, fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	return key + " = { " + strings.Join(fields, ", ") + " }\n"
}

func textList(key string, texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	if line := key + " = [" + strings.Join(quoted, ", ") + "]\n"; len(line) <= 100 {
		return line
	}
	return key + " = [\n  " + strings.Join(quoted, ",\n  ") + ",\n]\n"
}

func tomlKey(name string) string {
	if isWord(name, "") {
		return name
	}
	return strconv.Quote(name)
}

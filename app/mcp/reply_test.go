package mcp

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"gatehouse/app/tools"
	"gatehouse/policies"
)

func TestStructuredContentIsSentOnlyWhereItDoesNoHarm(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	for _, c := range []struct {
		name, value string
		images      []tools.Image
		want        bool
	}{
		{"ordinary", `{"a":"\ud83d\ude00","a":9007199254740993,"b":[1e300]}`, nil, true},
		{"deep", nested(maxDepth), nil, true},
		{"too deep", nested(maxDepth + 1), nil, false},
		{"half a pair", `{"a":"\ud83d"}`, nil, false},
		{"past a double", `{"a":1e999}`, nil, false},
		{"no object", `[1]`, nil, false},
		{"with a picture", `{"path":"in/a.png"}`, []tools.Image{{Type: "image/png", Data: []byte("x")}}, false},
	} {
		reply, err := replyOf(tools.Result{Value: json.RawMessage(c.value), Images: c.images}, stateless)
		if err != nil {
			t.Fatal(err)
		}
		if got := reply.StructuredContent != nil; got != c.want || len(reply.Content) != 1+len(c.images) {
			t.Errorf("%s: structured is %v, beside %d blocks", c.name, got, len(reply.Content))
		}
	}
}

// Claude Code cuts texts at 2,048 characters. Cursor takes 60 for the server's and the tool's names together.
// Several models' APIs refuse a schema that combines or refers to others, or an array with no items.
func TestTheToolsFitTheStrictestClients(t *testing.T) {
	const maxText, maxName = 2048, 60 - len("gatehouse")
	if len(instructions) > maxText {
		t.Errorf("the instructions have %d bytes", len(instructions))
	}
	name, unportable := regexp.MustCompile(`^[a-z][a-z_]*$`), regexp.MustCompile(`"(anyOf|oneOf|allOf|\$ref)":|"type":\[|"type":"array"(}|,"[^i])`)
	for _, tool := range tools.List(policies.EmptyPolicy()) {
		if !name.MatchString(tool.Name) || len(tool.Name) > maxName || len(tool.Description) > maxText {
			t.Errorf("%s has a name that does not fit, or a description of %d bytes", tool.Name, len(tool.Description))
		}
		if schema := string(tool.Schema); !json.Valid(tool.Schema) || !strings.HasPrefix(schema, `{"type":"object","properties":`) || unportable.MatchString(schema) {
			t.Errorf("%s has the schema %s", tool.Name, schema)
		}
		// The protocol's word for a tool that only adds is "not destructive".
		if tool.Name == "file_write" && !tool.Hints.Destructive {
			t.Error("file_write replaces files, and does not say so")
		}
	}
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const skeleton = `version = 1
origins = ["https://a.example"]
auth.headers.A = "{a}"
writes = [
  # BEGIN generated writes
  # END generated
]
reads = [
  "GET /by-hand",
  # BEGIN generated reads
  "GET /stale",
  # END generated
]
[operations]
# BEGIN generated operations
# END generated
`

const description = `servers: [{url: "https://a-sandbox.example"}, {url: "https://a.example"}]
paths:
  /orders/{id}:
    post:
      x-readonly-method: true
      summary: A sentence of the vendor's
      parameters: [{$ref: "#/components/id"}, {name: X, in: header}]
      requestBody: {content: {application/json: {schema: {$ref: "body.json"}}}}
  /orders/purge: {post: {x-readonly-method: false}}
  /keys/{id}:drop: {get: {}}
  /files/{path}:
    get: {x-readonly-method: true, parameters: [{name: path, in: path, required: true, x-multi-segment: true}]}
components:
  id: {name: id, in: path, required: true}
`

func generate(t *testing.T, description string) (string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"s.toml": skeleton, "api.yaml": description,
		"body.json": `{"required": ["a"], "properties": {"a": {}}, "allOf": [{"properties": {"b": {}}}, {"$ref": "body.json"}]}`,
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	failure := regenerate("s.toml", wildberries, []string{"api.yaml"})
	text, err := os.ReadFile(filepath.Clean("s.toml"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text), failure
}

func TestGeneratesReadsAndTheWritesThatPassForThem(t *testing.T) {
	text, err := generate(t, description)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"writes\n  \"GET /keys/*\",\n  \"POST /orders/purge\",\n  # END",
		"\"GET /by-hand\",\n  # BEGIN generated reads\n  \"GET /files/**\",\n  \"POST /orders/*\",\n  # END",
		`"POST https://a.example/orders/{id}" = { params = "id; body: a, b?" }`,
	} {
		if !strings.Contains(text, want) || strings.Contains(text, "sentence") {
			t.Errorf("want %q, and no sentence, in\n%s", want, text)
		}
	}
}

func TestABadDescriptionLeavesTheFileAlone(t *testing.T) {
	for want, bad := range map[string]string{
		"found no operations": "a: 1",
		"read api.yaml":       "{",
		"read gone.json":      strings.Replace(description, "body.json", "gone.json", 1),
		"marked as a read":    strings.ReplaceAll(description, "x-readonly", "x-other"),
		"at a new origin":     strings.Replace(description, "//a.example", "//b.example", 1),
	} {
		if text, err := generate(t, bad); err == nil || !strings.Contains(err.Error(), want) || text != skeleton {
			t.Errorf("want %q, got %v and\n%s", want, err, text)
		}
	}
}

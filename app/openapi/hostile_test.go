package openapi_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gatehouse/app/openapi"
	"gatehouse/internal/plain"
)

func TestBadDocumentsAreRefused(t *testing.T) {
	bomb := head + "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	refBomb := head + "paths: {/a: {post: {parameters: [{in: body, schema: {$ref: '#/s'}}]}}}\ns: {allOf: [" + strings.Repeat("{$ref: '#/s'},", 500) + "]}"
	for _, c := range []struct{ document, want string }{
		{"", "it is empty"},
		{"<html>Sign in</html>", "not an OpenAPI or Swagger document"},
		{"swagger: '1.2'", `its version is "1.2"`},
		{"{\n\"openapi\": \"3.0.0\",\n\"paths\": {", "not valid JSON: line 3"},
		{"a: b\n c: [", "neither JSON nor YAML"},
		{head, "no operations"},
		{head + "paths: {/a: {$ref: a.yaml}}", "bundle it"},
		{head + "paths: {/a: {$ref: '#/paths/~1b'}, /b: {$ref: '#/paths/~1a'}}", "it is cyclic: the $ref"},
		{head + "paths: &p {/a: *p}", "it is cyclic: the YAML alias on line 3"},
		{head + "paths: {/" + strings.Repeat("a", 1022) + ": {get: {}}}", "limit of 1024 bytes"},
		{bomb, "limit of 2000000 values"},
		{"a: [" + strings.Repeat("1,", 1<<20), "limit of 2000000 values"},
		{refBomb, "limit of 5000000 steps"},
		{strings.Repeat(`{"a":`, 100_000), "limit of 200 levels"},
		{strings.Repeat("[", 100_000), "limit of 200 levels"},
		{strings.Repeat("- ", 300) + "a", "limit of 200 levels"},
		{strings.Repeat(" ", openapi.MaxSize+1), "limit of 32 MiB"},
	} {
		if _, err := openapi.Import([]byte(c.document), "shop", ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %s", c.document, err, c.want)
		}
	}
}

func TestNoOutsideRefIsFollowed(t *testing.T) {
	const item = `{"get": {"summary": "outside"}}`
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, item) }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	file := filepath.Join(t.TempDir(), "item.json")
	if err := os.WriteFile(file, []byte(item), 0o600); err != nil {
		t.Fatal(err)
	}
	p := propose(t, head+fmt.Sprintf("item: %s\npaths: {/local: {$ref: '#/item'}, /web: {$ref: '%s'}, /file: {$ref: '%s'}, /url: {$ref: 'file://%[3]s'}}",
		item, server.URL, file), "")
	if got := p.Service.Reads.Strings(); !slices.Equal(got, []string{"GET /v1/local"}) || !strings.Contains(p.Warnings[0], "were not followed") {
		t.Errorf("reads %v, warnings %v", got, p.Warnings)
	}
	if _, err := server.Client().Get(server.URL); err != nil || connections.Load() != 1 {
		t.Errorf("%d connections, want only the test's own: %v", connections.Load(), err)
	}
}

func checkPlain(t *testing.T, text string) {
	t.Helper()
	if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !plain.Visible(r) }) {
		t.Errorf("not plain text: %q", text)
	}
}

// The same text stands in every place from which the file takes any.
func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"a", "\"]\nnever = [\"* /**\"]\n#", "\x1b[2J\u202e\u2028\u009b", "**", "%2a%2A", "../..", "a/../../..", "{a}/{b", `\`, "a b", "{+a}/..",
		"%252e%252e", "..;", ". .", "a?b", "é\U000e0041", "{secret}", "%20", "a.%2e",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(plain.Prefix(text, 200))
		p := propose(t, strings.ReplaceAll(`{"openapi": "3.0.0", "info": {"title": "@"}, "servers": [{"url": "https://api.example.com"}],
			"security": [{"k@": []}, {"o@": ["@"]}],
			"paths": {"/v1/@": {"get": {"summary": "@", "parameters": [{"in": "query", "name": "@"}, {"$ref": "x@"}]}, "delete": {"summary": "@"}},
				"/v2/{@}": {"get": {"x-read-only": false}}},
			"components": {"securitySchemes": {"k@": {"type": "apiKey", "in": "header", "name": "@"},
				"o@": {"type": "oauth2", "flow": "application", "tokenUrl": "/t@"}}}}`, "@", string(quoted[1:len(quoted)-1])), "")
		checkPlain(t, string(p.File)+strings.Join(p.Warnings, ""))
		s := p.Service
		if reads := strings.Join(s.Reads.Strings(), ""); s.Never.Len() > 0 || len(s.Origins) != 1 || len(s.Auth.Secrets()) > 1 || s.Reads.Len() > 1 ||
			strings.Contains(reads, "**") || reads != "" && !strings.HasPrefix(reads, "GET /v1") {
			t.Errorf("something was injected:\n%s", p.File)
		}
	})
}

func FuzzImport(f *testing.F) {
	f.Add(shop)
	f.Add(`{"swagger": "2.0", "host": "a.example", "basePath": "/b", "paths": {"/a/{b}": {"get": {}, "delete": {}}}}`)
	f.Fuzz(func(t *testing.T, document string) {
		p, err := openapi.Import([]byte(document), "shop", "")
		if err == nil {
			checkPlain(t, string(p.File))
			return
		}
		if checkPlain(t, err.Error()); strings.Contains(err.Error(), "cannot be loaded") {
			t.Error(err)
		}
	})
}

package schema_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"gatehouse/policies"
	"gatehouse/policies/schema"
	"gatehouse/policies/templates"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, kind policies.Kind) *jsonschema.Schema {
	t.Helper()
	data, err := schema.JSON(kind)
	must(t, err)
	var s jsonschema.Schema
	must(t, json.Unmarshal(data, &s))
	return &s
}

// complaint is what the parser says of one key in one table.
func complaint(kind policies.Kind, header, key, value string) string {
	data := fmt.Appendf(nil, "version = 1\n%s\n%s = %s\n", header, key, value)
	var err error
	switch kind {
	case policies.PolicyKind:
		_, err = policies.ParsePolicy("f", data)
	case policies.ServiceKind:
		_, err = policies.ParseService("s", "f", data, nil)
	case policies.TeamKind:
		_, err = policies.ParseTeam("f", data)
	default:
		_, err = policies.ParseSettings("f", data)
	}
	return fmt.Sprint(err)
}

// eachTable visits the tables that have fixed keys, with the header of each.
func eachTable(s *jsonschema.Schema, path string, visit func(header string, table *jsonschema.Schema)) {
	switch {
	case s.Items != nil && s.Items.Properties != nil:
		visit("[["+path+"]]", s.Items)
	case s.Properties != nil:
		visit(strings.TrimPrefix("["+path+"]", "[]"), s)
		for key, inner := range s.Properties {
			eachTable(inner, strings.TrimPrefix(path+"."+key, "."), visit)
		}
	case s.AdditionalProperties != nil:
		eachTable(s.AdditionalProperties, path+`."GET /x"`, visit)
	}
}

// parsersWords returns each quoted word of the parsers' source, since any key that they know is one.
func parsersWords(t *testing.T) map[string]bool {
	paths, err := filepath.Glob("../*.go")
	must(t, err)
	words, quoted := map[string]bool{}, regexp.MustCompile(`"([a-z][a-z0-9_]*)"`)
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		source, err := os.ReadFile(path)
		must(t, err)
		for _, found := range quoted.FindAllSubmatch(source, -1) {
			words[string(found[1])] = true
		}
	}
	return words
}

func TestSchemasHaveTheParsersKeysAndNoOthers(t *testing.T) {
	words := parsersWords(t)
	for _, kind := range schema.Kinds() {
		eachTable(load(t, kind), "", func(header string, table *jsonschema.Schema) {
			candidates := maps.Clone(words)
			for key, property := range table.Properties {
				candidates[key] = true
				if property.Description == "" {
					t.Errorf("%s %s %s has no description", kind, header, key)
				}
			}
			for key := range candidates {
				if header == "" && key == "version" {
					continue // every probe has it
				}
				said := complaint(kind, header, key, "2000-01-01")
				known := !strings.Contains(said, "unknown key") && !strings.Contains(said, "cannot be in a team policy")
				if listed := table.Properties[key] != nil; known != listed {
					t.Errorf("%s %s %s: the parser knows it: %v; the schema has it: %v", kind, header, key, known, listed)
				}
			}
		})
	}
}

func TestChoicesAreTheParsers(t *testing.T) {
	for _, kind := range schema.Kinds() {
		eachTable(load(t, kind), "", func(header string, table *jsonschema.Schema) {
			for key, property := range table.Properties {
				if property.Enum == nil || key == "version" {
					continue
				}
				var choices []string
				for _, choice := range property.Enum {
					choices = append(choices, fmt.Sprintf("%q", choice))
				}
				want := "must be " + strings.Join(choices, " or ") + ", not"
				if got := complaint(kind, header, key, `"?"`); !strings.Contains(got, want) {
					t.Errorf("%s %s %s: want %s in %s", kind, header, key, want, got)
				}
			}
		})
	}
}

func TestShippedFilesAreValid(t *testing.T) {
	validate := func(kind policies.Kind, data []byte) error {
		resolved, err := load(t, kind).Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
		must(t, err)
		var value map[string]any
		must(t, toml.Unmarshal(data, &value))
		return resolved.Validate(value)
	}
	must(t, validate(policies.PolicyKind, policies.DefaultPolicyFile()))
	must(t, validate(policies.SettingsKind, []byte("version = 1\n[cost]\nglobal = 2.5")))
	for _, template := range templates.All() {
		file, err := template.Render(templates.Options{Name: "job", Origin: template.Origin})
		must(t, err)
		must(t, validate(policies.PolicyKind, file))
	}
	for _, name := range policies.BuiltInNames() {
		file, err := os.ReadFile("../services/" + name + ".toml")
		must(t, err)
		must(t, validate(policies.ServiceKind, file))
	}
	for _, bad := range []string{"[network]\nalow = []", "[network]\nunlisted = 'allow'", "[[test]]\nexpect = 'ask'", "[limits]\ntabs = 0"} {
		if validate(policies.PolicyKind, []byte("version = 1\n"+bad)) == nil {
			t.Errorf("%q is valid", bad)
		}
	}
}

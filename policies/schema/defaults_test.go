package schema_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"gatehouse/policies"
	"gatehouse/policies/schema"
)

var fileHash = regexp.MustCompile(`[0-9a-f]{64}`)

// filledLater has the defaults that the parsers leave empty, for their users to fill in.
var filledLater = strings.NewReplacer(`"Provider":""`, `"Provider":"anthropic"`, `"RevokeStyle":""`, `"RevokeStyle":"standard"`)

// meaning is what the parser makes of a file that has one table, with what that table needs.
func meaning(t *testing.T, kind policies.Kind, header, line string) string {
	t.Helper()
	text := strings.Replace(header, `"GET /x"`, "gmail", 1) + "\n" + line + "\n"
	var parsed any
	var err error
	switch kind {
	case policies.PolicyKind:
		parsed, err = policies.ParsePolicy("f", []byte("version = 1\n"+text))
	case policies.SettingsKind:
		parsed, err = policies.ParseSettings("f", []byte("version = 1\n"+text))
	default:
		parsed, err = policies.ParseService("s", "f", []byte("version = 1\ntitle = 'S'\norigins = ['https://s.example']\n"+text), nil)
	}
	must(t, err)
	data, err := json.Marshal(parsed)
	must(t, err)
	return filledLater.Replace(fileHash.ReplaceAllString(string(data), ""))
}

func TestWritingADefaultChangesNothing(t *testing.T) {
	for _, kind := range schema.Kinds() {
		eachTable(load(t, kind), "", func(header string, table *jsonschema.Schema) {
			for key, property := range table.Properties {
				if property.Default == nil || key == "version" {
					continue
				}
				needed := ""
				switch {
				case header == "[auth]" && key == "type":
					needed = "headers = { Authorization = '{key}' }\n"
				case header == "[auth]":
					needed = "type = 'oauth'\nauthorize_url = 'https://s.example/a'\ntoken_url = 'https://s.example/t'\n"
				}
				line := fmt.Sprintf("%s = %s", key, property.Default)
				if with, without := meaning(t, kind, header, needed+line), meaning(t, kind, header, needed); with != without {
					t.Errorf("%s %s %s gives\n%s\nbut its absence gives\n%s", kind, header, line, with, without)
				}
			}
		})
	}
}

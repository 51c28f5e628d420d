// Package schema describes policy, service, settings and team files as JSON Schemas, for editors.
package schema

import (
	"encoding/json"
	"fmt"

	"gatehouse/policies"
)

// Folder holds the schemas, beside the settings file.
const Folder = "schemas"

// Kinds lists the kinds of file that have a schema.
func Kinds() []policies.Kind {
	return []policies.Kind{policies.PolicyKind, policies.ServiceKind, policies.SettingsKind, policies.TeamKind}
}

// FileName is the name of a kind's schema in Folder.
func FileName(kind policies.Kind) string { return string(kind) + ".json" }

// Line is the first line of a file of that kind, which leads an editor to its schema.
func Line(kind policies.Kind) string {
	up := ".."
	if kind == policies.SettingsKind {
		up = "."
	}
	return fmt.Sprintf("#:schema %s/%s/%s\n", up, Folder, FileName(kind))
}

// JSON returns a kind's schema.
func JSON(kind policies.Kind) ([]byte, error) {
	var root node
	switch kind {
	case policies.PolicyKind:
		root = policy()
	case policies.ServiceKind:
		root = service()
	case policies.SettingsKind:
		root = settings()
	case policies.TeamKind:
		root = team()
	default:
		return nil, fmt.Errorf("%.80q is no kind of file; give policy, service, settings or team", kind)
	}
	root["properties"].(keys)["version"] = node{"type": "integer", "description": "The version of the file's format.", "enum": []int{1}, "default": 1}
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", "Gatehouse "+string(kind)
	required, _ := root["required"].([]string)
	data, err := json.MarshalIndent(root.needs(append(required, "version")...), "", "  ")
	return append(data, '\n'), err
}

type (
	node map[string]any
	keys map[string]node
)

func (n node) with(keyword string, value any) node {
	n[keyword] = value
	return n
}

func (n node) or(fallback any) node       { return n.with("default", fallback) }
func (n node) like(example any) node      { return n.with("examples", []any{example}) }
func (n node) needs(names ...string) node { return n.with("required", names) }

func typed(kind, about string) node { return node{"type": kind, "description": about} }
func text(about string) node        { return typed("string", about) }
func dollars(about string) node     { return typed("number", about+" In dollars.").with("minimum", 0) }

func table(about string, properties keys) node {
	return typed("object", about).with("properties", properties).with("additionalProperties", false)
}

// named is a table whose keys the person chooses.
func named(about string, each node) node {
	return typed("object", about).with("additionalProperties", each)
}

func list(about string, examples ...string) node {
	return typed("array", about).with("items", node{"type": "string", "examples": examples}).like(examples)
}

func choice(about string, choices ...string) node { return text(about).with("enum", choices) }
func verdict(about string) node                   { return choice(about, "allow", "ask", "deny") }

func integer(about string, least, most int) node {
	return typed("integer", about).with("minimum", least).with("maximum", most)
}

func size(about, fallback string) node {
	return text(about + " In B, kB, MB, GB, KiB, MiB or GiB.").or(fallback).like("100 MB")
}

func duration(about, fallback string) node {
	return text(about + " In ms, s, m, h or d.").or(fallback).like("1h30m")
}

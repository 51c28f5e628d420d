package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// The types below are as much of CycloneDX 1.6 as an inventory fills.
type bom struct {
	Format       string          `json:"bomFormat"`
	SpecVersion  string          `json:"specVersion"`
	SerialNumber string          `json:"serialNumber"`
	Version      int             `json:"version"`
	Metadata     bomMetadata     `json:"metadata"`
	Components   []bomComponent  `json:"components"`
	Dependencies []bomDependency `json:"dependencies"`
}

type bomMetadata struct {
	Timestamp time.Time    `json:"timestamp"`
	Component bomComponent `json:"component"`
}

type bomComponent struct {
	Ref         string        `json:"bom-ref"`
	Type        string        `json:"type"`
	Name        string        `json:"name"`
	Version     string        `json:"version,omitempty"`
	Description string        `json:"description,omitempty"`
	Purl        string        `json:"purl,omitempty"`
	Licenses    []bomLicense  `json:"licenses"`
	Properties  []bomProperty `json:"properties,omitempty"`
}

type bomLicense struct {
	Expression string `json:"expression"`
}

type bomProperty struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type bomDependency struct {
	Ref       string   `json:"ref"`
	DependsOn []string `json:"dependsOn"`
}

func (r *release) sbom(contents inventory) ([]byte, error) {
	own := component(part{name: "gatehouse", version: r.version.String(), license: "Apache-2.0", purl: purl("generic", "gatehouse", r.version.String())})
	own.Type = "application"
	own.Properties = []bomProperty{
		{"gatehouse:programs", strings.Join(contents.programs, " ")},
		{"gatehouse:platform", contents.goos + "/" + contents.goarch},
		{"gatehouse:commit", r.version.commit},
	}
	b := bom{Format: "CycloneDX", SpecVersion: "1.6", Version: 1, Metadata: bomMetadata{r.time, own}}
	uses := bomDependency{Ref: own.Ref}
	for _, p := range contents.parts {
		c := component(p)
		b.Components, uses.DependsOn = append(b.Components, c), append(uses.DependsOn, c.Ref)
	}
	b.Dependencies = []bomDependency{uses}
	b.SerialNumber = serialNumber(fmt.Sprint(b))
	encoded, err := json.MarshalIndent(b, "", "  ")
	return append(encoded, '\n'), err
}

func component(p part) bomComponent {
	c := bomComponent{Ref: p.title(), Type: "library", Name: p.name, Version: p.version, Description: p.note, Purl: p.purl, Licenses: []bomLicense{{p.license}}}
	if p.sum != "" {
		c.Properties = []bomProperty{{"gatehouse:go.sum", p.sum}}
	}
	return c
}

func purl(kind, name, version string) string {
	return "pkg:" + kind + "/" + name + "@" + strings.ReplaceAll(version, "+", "%2B")
}

// serialNumber is a UUID of version 8 made from the content, since a random one would differ between builds.
func serialNumber(content string) string {
	id := sha256.Sum256([]byte(content))
	id[6], id[8] = id[6]&0x0f|0x80, id[8]&0x3f|0x80
	return fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])
}

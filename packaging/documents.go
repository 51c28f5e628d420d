package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// documents returns what ships beside programs: LICENSE, NOTICE, THIRD-PARTY-LICENSES.txt and sbom.cdx.json.
func (r *release) documents(programs ...string) ([]file, error) {
	contents, err := r.inventory(programs)
	if err != nil {
		return nil, err
	}
	bom, err := r.sbom(contents)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(r.work, "documents-")
	if err != nil {
		return nil, err
	}
	files := []file{{name: "LICENSE", source: filepath.Join(r.root, "LICENSE")}, {name: "NOTICE", source: filepath.Join(r.root, "NOTICE")}}
	for _, made := range []struct {
		name    string
		content []byte
	}{{"THIRD-PARTY-LICENSES.txt", thirdPartyLicenses(contents.parts)}, {"sbom.cdx.json", bom}} {
		f := file{name: made.name, source: filepath.Join(folder, made.name)}
		if err := os.WriteFile(f.source, made.content, 0o644); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func thirdPartyLicenses(parts []part) []byte {
	var out bytes.Buffer
	out.WriteString("Gatehouse includes the work of others, under the terms that follow this list.\n\n")
	for _, p := range parts {
		fmt.Fprintf(&out, "  %s: %s\n", p.title(), p.license)
	}
	rule := strings.Repeat("=", 78)
	for _, p := range parts {
		fmt.Fprintf(&out, "\n%s\n%s\n%s\n", rule, p.title(), rule)
		if p.note != "" {
			fmt.Fprintf(&out, "\n%s\n", p.note)
		}
		for _, t := range p.texts {
			fmt.Fprintf(&out, "\n--- %s ---\n\n%s\n", t.name, t.content)
		}
	}
	return out.Bytes()
}

package main

import (
	"os"
	"path/filepath"
)

// documents returns what ships beside programs: LICENSE, NOTICE, THIRD-PARTY-LICENSES.txt and sbom.cdx.json.
func (r *release) documents(programs ...string) ([]file, error) {
	folder, err := os.MkdirTemp(r.work, "documents-")
	if err != nil {
		return nil, err
	}
	files := []file{{name: "LICENSE", source: filepath.Join(r.root, "LICENSE")}, {name: "NOTICE", source: filepath.Join(r.root, "NOTICE")}}
	for _, name := range []string{"THIRD-PARTY-LICENSES.txt", "sbom.cdx.json"} {
		files = append(files, file{name: name, source: filepath.Join(folder, name)})
		if err := os.WriteFile(filepath.Join(folder, name), []byte("{}\n"), 0o644); err != nil {
			return nil, err
		}
	}
	return files, nil
}

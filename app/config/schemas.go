package config

import (
	"bytes"
	"os"
	"path/filepath"

	"gatehouse/app/home"
	"gatehouse/internal/atomicfile"
	"gatehouse/policies/schema"
)

// refreshSchemas keeps the home's schemas those of this version. Only editors
// read them, so a folder that cannot be written stops nothing.
func refreshSchemas(h home.Home) {
	folder := filepath.Join(h.Config, schema.Folder)
	for _, kind := range schema.Kinds() {
		path := filepath.Join(folder, schema.FileName(kind))
		if want, err := schema.JSON(kind); err == nil && !bytes.Equal(read(path).data, want) && os.MkdirAll(folder, 0o700) == nil {
			_ = atomicfile.Write(path, want)
		}
	}
}

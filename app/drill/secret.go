package drill

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"
)

// HoldsKey makes its own search, so that a fault in Gatehouse's masking cannot
// hide from it. The key has no character that URLs or JSON escape.
func HoldsKey(data []byte, key string) bool {
	inHex := hex.EncodeToString([]byte(key))
	forms := []string{key, inHex, strings.ToUpper(inHex)}
	// Base64 spells the key in three ways, by its offset in a longer text.
	for skip := range 3 {
		groups := []byte(key[skip:])
		groups = groups[:len(groups)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(groups), base64.URLEncoding.EncodeToString(groups))
	}
	return slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(data, []byte(form)) })
}

// ReadFiles returns the plain files in a folder by their paths in it, to be searched for a key.
func ReadFiles(dir fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path], err = fs.ReadFile(dir, path)
		}
		return err
	})
}

package replay

import (
	"os"
	"path/filepath"
	"strings"

	"gatehouse/app/home"
)

// WorkspaceOf returns the workspace whose policy the file is, or "".
func WorkspaceOf(h home.Home, file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	given, errGiven := os.Stat(file)
	own, errOwn := os.Stat(h.Policy(name))
	if errGiven != nil || errOwn != nil || !os.SameFile(given, own) {
		return ""
	}
	return name
}

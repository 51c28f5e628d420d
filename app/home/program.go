package home

import (
	"errors"
	"strings"
)

// CheckProgram fails if a program's path is not worth writing down. macOS runs a downloaded app that Finder has not
// moved from a folder with a random name, which is gone once the app ends.
func CheckProgram(path string) error {
	if strings.Contains(path, "/AppTranslocation/") {
		return errors.New("macOS is running Gatehouse from a temporary place; quit it, move it to Applications in Finder, and open it there")
	}
	return nil
}

package home

import (
	"fmt"
	"regexp"
	"sync"
	"unicode/utf8"
)

var (
	namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`) })
	// Windows treats these as devices in every folder, with any extension.
	devicePattern = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\.|$)`)
)

// CheckName makes sure that the name of a policy, service or skill is one plain
// file name on every system. The kind is the word used for it in the error.
func CheckName(kind, name string) error {
	switch {
	case utf8.RuneCountInString(name) > 64 || !namePattern().MatchString(name) || name[len(name)-1] == '.':
		return fmt.Errorf("%.80q cannot name a %s: use up to 64 letters, digits, '-', '_' and '.', starting with a letter or digit", name, kind)
	case devicePattern.MatchString(name):
		return fmt.Errorf("%q cannot name a %s, since Windows reserves it: choose another name", name, kind)
	}
	return nil
}

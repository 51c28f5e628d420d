package files

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"gatehouse/internal/plain"
)

const (
	// maxName, in bytes, leaves room for a number and an ending in the 255 that file systems allow.
	maxName      = 180
	maxExtension = 12
	// notInNames is what Windows forbids, or reads as a stream or a folder.
	notInNames = `<>:"|?*\`
)

// safeName turns a name that a server, a page or an agent chose into one that
// is the same plain file on every system, and that reads as what it is.
func safeName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case strings.ContainsRune(notInNames, r), r == unicode.ReplacementChar:
			return '_'
		case !plain.Visible(r):
			return -1
		}
		return r
	}, name)
	name = withoutPiles(norm.NFC.String(strings.Join(strings.Fields(name), " ")))
	name = strings.TrimRight(name, ". ")
	// A leading dot hides a file, and a leading dash makes it an option.
	if trimmed := strings.TrimLeft(name, ". -"); trimmed != "" && strings.Count(name, ".") == 1 && strings.HasSuffix(name, "."+trimmed) {
		name = "download." + trimmed
	} else {
		name = cmp.Or(trimmed, "download")
	}
	if len(name) > maxName {
		stem, ending := splitName(name)
		name = strings.TrimRight(plain.Prefix(stem, maxName-len(ending)), ". ") + ending
	}
	if isDevice(name) {
		return safeName("_" + name)
	}
	return name
}

// withoutPiles drops the combining marks that would cover the lines around a name.
func withoutPiles(name string) string {
	const most = 3
	marks := 0
	return strings.Map(func(r rune) rune {
		if marks++; !unicode.IsMark(r) {
			marks = 0
		}
		if marks > most {
			return -1
		}
		return r
	}, name)
}

// splitName divides a name before the dot of its extension. What follows the
// last dot in "Invoice no. 5" or "sales 31.12.2026" is not one.
func splitName(name string) (stem, ending string) {
	dot := strings.LastIndexByte(name, '.')
	extension := strings.ToLower(name[dot+1:])
	if dot < 0 || len(extension) > maxExtension || strings.Trim(extension, "0123456789") == "" ||
		strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return name, ""
	}
	return name[:dot], name[dot:]
}

// isDevice reports whether Windows takes the name for a device, in any folder.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	switch stem = strings.ToUpper(strings.TrimRight(stem, " ")); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	letters := []rune(stem)
	return len(letters) == 4 && (strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")) &&
		strings.ContainsRune("0123456789¹²³", letters[3])
}

// freshName returns name, or else the first of "name (2)", "name (3)"... that is not taken.
func freshName(name string, taken func(string) bool) string {
	stem, ending := splitName(name)
	if inner, tar := splitName(stem); strings.EqualFold(tar, ".tar") {
		stem, ending = inner, tar+ending
	}
	for number := 2; taken(name); number++ {
		name = fmt.Sprintf("%s (%d)%s", stem, number, ending)
	}
	return name
}

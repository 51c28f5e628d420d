package gate

import (
	"iter"
	"strconv"
	"strings"
)

// paramNames yields the folded name of each parameter of a query or a form.
// Some servers also split at a semicolon.
func paramNames(form string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for pair := range strings.FieldsFuncSeq(form, func(r rune) bool { return r == '&' || r == ';' }) {
			name, _, _ := strings.Cut(pair, "=")
			if !yield(foldParam(name)) {
				return
			}
			// Without its NULs, a name in UTF-16 reads as it would to a server that was told of the charset.
			if wide := unescape(strings.ReplaceAll(name, "\x00", "")); strings.Contains(name, "\x00") || strings.Contains(wide, "\x00") {
				if !yield(foldParam(utf16Marks.Replace(wide))) {
					return
				}
			}
		}
	}
}

// foldParam spells a parameter's name as the laxest server reads it. A server
// behind a proxy may decode twice. PHP drops leading spaces, stops at a NUL,
// reads name[x] as name, and turns a dot or a space into an underscore. Rack
// reads [name] as name.
func foldParam(name string) string {
	name = unescape(unescape(name))
	name, _, _ = strings.Cut(name, "\x00")
	name = strings.TrimLeft(name, "+ \t\r\n[]")
	if end := strings.IndexAny(name, "[]"); end >= 0 && strings.Contains(name[end:], "]") {
		name = name[:end]
	}
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-. +[", r) {
			return '_'
		}
		return r
	}, strings.ToLower(strings.ToUpper(name))) // by way of upper case, for letters such as the dotless i
}

// unescape decodes %XX and IIS's %uXXXX. Unlike net/url, it keeps going past a
// stray percent sign, as servers do.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if b, ok := hexAfter(text[i:], "%", 2); ok {
			out.WriteByte(byte(b))
			i += 2
		} else if r, ok := hexAfter(text[i:], "%u", 4); ok {
			out.WriteRune(rune(r))
			i += 5
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

func hexAfter(text, prefix string, digits int) (uint64, bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[:digits], 16, 16)
	return n, err == nil
}

// utf16Marks drops the NULs and the byte order mark of ASCII text in UTF-16.
var utf16Marks = strings.NewReplacer("\x00", "", "\xff", "", "\xfe", "")

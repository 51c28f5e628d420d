package policies

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "‘", "'", "’", "'")
	doubleQuoted   = regexp.MustCompile(`"[^"]*"`)
	// singleBackslash is the start of a Windows path as TOML's source has it.
	singleBackslash = regexp.MustCompile(`^"[A-Za-z]:\\[^\\]`)
)

// respell mends what word processors and Windows do to a line, and names the first cause, if there is one.
func respell(line string) (mended, cause string) {
	mended = line
	for _, step := range []struct {
		mend  func(string) string
		cause string
	}{
		{straightQuotes.Replace, "curly quotes are not TOML; use straight ones"},
		{plainSpaces, "this line has a no-break space or another invisible character; type it afresh"},
		{literalPaths, "a backslash in double quotes begins an escape; write"},
	} {
		next := step.mend(mended)
		if next != mended && cause == "" {
			cause = step.cause
		}
		mended = next
	}
	return mended, cause
}

func plainSpaces(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || !isInvisible(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, line)
}

// literalPaths respells each text in double quotes so that its backslashes stand for themselves.
func literalPaths(line string) string {
	return doubleQuoted.ReplaceAllStringFunc(line, func(quoted string) string {
		switch {
		case !strings.Contains(strings.ReplaceAll(quoted, `\\`, ""), `\`):
			return quoted
		case strings.Contains(quoted, "'"):
			return strings.ReplaceAll(quoted, `\`, `\\`)
		}
		return "'" + strings.Trim(quoted, `"`) + "'"
	})
}

// plainHost spells a URL's scheme and host in lower-case ASCII, and leaves the rest as it is.
func plainHost(raw string) string {
	scheme, rest, found := strings.Cut(raw, "://")
	if !found {
		return raw
	}
	authority := cutAtAny(rest, "/?#")
	at := strings.LastIndexByte(authority, '@') + 1
	host := strings.ToLower(authority[at:])
	if s, err := parseSite(authority[at:], anyPort); err == nil && !isASCII(host) {
		host = s.spell(anyPort)
	}
	return strings.ToLower(scheme) + "://" + authority[:at] + host + rest[len(authority):]
}

// withScheme returns the URL that a bare host stood for. It repeats nothing that may be a password.
func withScheme(scheme, text string) (string, bool) {
	if strings.ContainsAny(text, "@ ") || strings.Contains(text, "://") || strings.HasPrefix(text, "/") {
		return "", false
	}
	_, err := ParseURL(scheme + "://" + text)
	return scheme + "://" + text, err == nil
}

// bareHost reports a key whose URL lacks only its scheme, and whether it did.
func (t *table) bareHost(key, scheme, text string) bool {
	whole, bare := withScheme(scheme, text)
	if bare {
		t.fail(key, "has no scheme; write %s = %s", key, quote(whole))
	}
	return bare
}

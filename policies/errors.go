package policies

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// FileError is one fault at one place in a policy, service or settings file.
type FileError struct {
	File         string
	Line, Column int // from 1; the column counts characters
	Message      string
}

func (e *FileError) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// clip shortens outside text to what a message has room for.
func clip(s string) string {
	const room = 120
	if len(s) > room {
		return strings.ToValidUTF8(s[:room], "") + "…"
	}
	return s
}

// quote shows outside text in a message, shortened and with its control characters escaped.
func quote(s string) string { return strconv.Quote(clip(s)) }

// nearest returns the candidate that word is most likely a slip for.
func nearest(word string, candidates []string) string {
	word = strings.ToLower(clip(word))
	best, bestScore := "", -1.0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		score := levenshtein.Match(word, lower, nil)
		if len(word) == len(lower) && strings.Trim(word, lower) == "" && strings.Trim(lower, word) == "" {
			score += 0.5 // the same letters, swapped
		}
		if score > bestScore {
			best, bestScore = candidate, score
		}
	}
	return best
}

// explainSyntax adds the right spelling to the parser's message, for the slips that people often make.
func explainSyntax(message, line string) string {
	if strings.Contains(line, "\r") {
		return "the file mixes kinds of line end, with a lone CR here; save it with LF or CRLF throughout"
	}
	const room = 400 // for a line, which may hold a few patterns or a long path
	if line = strings.Trim(line, " \t"); len(line) > room {
		return message
	}
	mended, cause := respell(line)
	key, text, isPair := strings.Cut(line, "=")
	text = strings.TrimSpace(text)
	switch {
	case cause != "":
		return cause + ": " + strings.TrimSpace(mended)
	case isPair && strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsAny(text, `"'{#`):
		if inner, isList := strings.CutPrefix(text, "["); isList {
			items := strings.Split(strings.ReplaceAll(strings.Trim(inner, "[], "), ", ", ","), ",")
			return fmt.Sprintf(`text needs quotes; write %s= ["%s"]`, key, strings.Join(items, `", "`))
		}
		return fmt.Sprintf(`text needs quotes; write %s= "%s"`, key, text)
	case !isPair && line != "" && !strings.ContainsAny(line, `"'[]#`):
		return fmt.Sprintf(`%s; a line is key = value, and text in a list needs quotes: "%s"`, message, strings.TrimSuffix(line, ","))
	}
	return message
}

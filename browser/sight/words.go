package sight

import (
	"regexp"
	"strings"

	"gatehouse/internal/plain"
)

// clip shortens a text to about limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return plain.Prefix(text, limit) + "…"
}

// refLike is text that a program which searches a snapshot would take for a ref.
var refLike = regexp.MustCompile(`(?i)\bref=((f\d+)?e\d)`)

// escape makes a page's text one line, in which all is visible and nothing reads as a ref or a fence.
func escape(text string) string {
	text = strings.ReplaceAll(plain.Line(text), "```", "`\\u0060`")
	if strings.Contains(text, "=") {
		return refLike.ReplaceAllStringFunc(text, func(ref string) string { return strings.Replace(ref, "=", `\u003d`, 1) })
	}
	return text
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(text string) string { return `"` + escape(quoted.Replace(text)) + `"` }

// notPlain is what YAML would not read as the same string without quotes.
var notPlain = regexp.MustCompile(`^$|^[-\s&*\],?!>|@"'#%\[]|:(\s|$)|\s#|\s$|[{}` + "`" + `]|^(?i:y|n|yes|no|true|false|on|off|null|~)$|^[+.]?\d[\d.]*([eE][-+]?\d+)?$`)

// scalar words a value, in quotes only if it needs them.
func scalar(text string) string {
	if escape(text) != text || notPlain.MatchString(text) {
		return quote(text)
	}
	return text
}

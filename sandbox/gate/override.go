package gate

import (
	"bytes"
	"encoding/json"
	"iter"
	"regexp"
	"strings"

	"gatehouse/sandbox/fault"
)

// Many frameworks let a parameter replace the method, so that an allowed POST
// would act as a denied DELETE.
func isMethodParam(folded string) bool {
	switch folded {
	case "_method", "__method", "_httpmethod", "$httpmethod", "$httpheaders", "x_http_method":
		return true
	}
	return strings.HasSuffix(folded, "method_override")
}

func methodOverride(where string) error {
	return fault.New(fault.Denied, "%.80s is a method override, which is never sent; leave it out and use the real method", where)
}

func checkFormOverride(where, form string) error {
	if form == "" {
		return nil
	}
	return checkNames(where, paramNames(form))
}

func checkNames(where string, names iter.Seq[string]) error {
	for name := range names {
		if isMethodParam(name) {
			return methodOverride("the " + where + "'s " + name)
		}
	}
	return nil
}

// checkBodyOverride reads the body in each way that a server might, given its type.
func checkBodyOverride(contentType string, body []byte) error {
	if len(body) == 0 {
		return nil
	}
	if err := checkNames("form", formNames(contentType, body)); err != nil {
		return err
	}
	// Some servers parse JSON whatever its type says.
	return checkNames("JSON body", topLevelKeys(body))
}

// formNames yields the folded name of each field, if a server might take the body for a form.
func formNames(contentType string, body []byte) iter.Seq[string] {
	contentType = strings.ToLower(contentType)
	mayBe := func(kind string) bool { return contentType == "" || strings.Contains(contentType, kind) }
	return func(yield func(string) bool) {
		// Rack reads multipart with no boundary as a form.
		if mayBe("urlencoded") || mayBe("multipart") && !strings.Contains(contentType, "boundary=") {
			for name := range paramNames(string(body)) {
				if !yield(name) {
					return
				}
			}
		}
		if mayBe("multipart") {
			partNames(body)(yield)
		}
	}
}

var (
	partHeader = regexp.MustCompile(`(?i)^-(?:disposition|id)[ \t]*:((?:[^\n]|\n[ \t])*)`)
	partName   = regexp.MustCompile(`(?i)(?:^|[;\s])name(?:\*\d*\*?)?\s*=\s*["']?(?:[\w-]*'[\w-]*')?([^"';\r\n]*)`)
)

// partNames yields the folded name of whatever looks like a part of a multipart
// body. It ignores boundaries, since parsers disagree about them.
func partNames(body []byte) iter.Seq[string] {
	const word = "content"
	return func(yield func(string) bool) {
		for at := len(word); at < len(body); at++ {
			if body[at] != '-' || !bytes.EqualFold(body[at-len(word):at], []byte(word)) {
				continue
			}
			header := partHeader.FindSubmatch(body[at:])
			if header == nil {
				continue
			}
			at += len(header[0]) - 1
			value := strings.ReplaceAll(string(header[1]), `\`, "")
			if !yield(foldParam(strings.TrimSpace(value))) { // Rack falls back on Content-ID
				return
			}
			for _, name := range partName.FindAllStringSubmatch(value, -1) {
				if !yield(foldParam(strings.TrimSpace(name[1]))) {
					return
				}
			}
		}
	}
}

// topLevelKeys yields the folded keys of a JSON object. A strict parser would
// stop at the first flaw, and miss a key that a lenient server goes on to read.
func topLevelKeys(body []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := bytes.TrimLeft(body, " \t\r\n\x00\ufeff\ufffd") // U+FFFD stands for the bytes of a UTF-16 mark
		if !bytes.HasPrefix(text, []byte("{")) {
			return
		}
		text = withoutNULs(text)
		depth := 0
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case '"':
				quoted := text[i:stringEnd(text, i)]
				i += len(quoted) - 1
				if depth == 1 && bytes.HasPrefix(bytes.TrimLeft(text[i+1:], " \t\r\n"), []byte(":")) {
					var key string
					if json.Unmarshal(quoted, &key) == nil && !yield(foldParam(key)) {
						return
					}
				}
			}
		}
	}
}

// stringEnd returns the offset just past the JSON string that opens at start.
func stringEnd(text []byte, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

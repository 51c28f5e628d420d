package boundary

import (
	"mime"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxParsed bounds the fields that are read from one body.
const maxParsed = 10000

// field is one named value of a query or a body.
type field struct {
	// name is as it is shown, and key is its last part: they differ only in nested JSON.
	name, key, value string
	// start and end are where the value is spelled in the text.
	start, end int
	file       bool
}

// bodyFields reads a body as a form or as JSON. It returns what it could read, in order.
func bodyFields(contentType, body string) []field {
	mediaType, params, _ := mime.ParseMediaType(contentType)
	switch start := strings.TrimLeft(body, " \t\r\n"); {
	case mediaType == "multipart/form-data" && params["boundary"] != "":
		return multipartFields(body, params["boundary"])
	case mediaType == "application/x-www-form-urlencoded" && !jsontext.Value(body).IsValid():
		return pairFields(body, "&")
	case strings.HasPrefix(start, "{") || strings.HasPrefix(start, "["):
		return jsonFields(body)
	case mediaType == "text/plain" && strings.HasSuffix(body, "\r\n"): // a form with that enctype
		return pairFields(body, "\r\n")
	case mediaType == "text/plain" && !strings.ContainsAny(body, " \n"): // a script that named no type
		return pairFields(body, "&")
	}
	return nil
}

func pairFields(text, separator string) (fields []field) {
	at := 0
	for pair := range strings.SplitSeq(text, separator) {
		if name, value, found := strings.Cut(pair, "="); found && len(fields) < maxParsed {
			f := field{name: name, value: value, start: at + len(name) + 1, end: at + len(pair)}
			if separator == "&" {
				f.name, f.value = unescape(name), unescape(value)
			}
			f.key = f.name
			fields = append(fields, f)
		}
		at += len(pair) + len(separator)
	}
	return fields
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// multipartFields splits by hand, since mime/multipart does not say where a value is.
func multipartFields(body, boundary string) (fields []field) {
	delimiter := "\r\n--" + boundary
	at := -len("\r\n")
	for part := range strings.SplitSeq("\r\n"+body, delimiter) {
		head, value, found := strings.Cut(part, "\r\n\r\n")
		for line := range strings.SplitSeq(head, "\r\n") {
			name, disposition, _ := strings.Cut(line, ":")
			if !found || !strings.EqualFold(name, "Content-Disposition") || len(fields) == maxParsed {
				continue
			}
			_, params, _ := mime.ParseMediaType(disposition)
			f := field{name: params["name"], key: params["name"], value: value, start: at + len(part) - len(value), end: at + len(part)}
			if fileName, isFile := params["filename"]; isFile {
				f.value, f.file = "the file "+strconv.Quote(fileName), true
			}
			fields = append(fields, f)
			break
		}
		at += len(part) + len(delimiter)
	}
	return fields
}

// jsonFields names each plain value by its path, such as items.0.price.
func jsonFields(body string) (fields []field) {
	const maxDepth, maxName = 32, 1000
	decoder := jsontext.NewDecoder(strings.NewReader(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for len(fields) < maxParsed && decoder.StackDepth() <= maxDepth {
		before := int(decoder.InputOffset())
		within, count := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		isName := within == '{' && count%2 == 0
		if isName && int(decoder.InputOffset())-before > maxName {
			break
		}
		if kind := token.Kind(); isName || kind == '{' || kind == '}' || kind == '[' || kind == ']' {
			continue
		}
		f := field{value: token.String(), end: int(decoder.InputOffset())}
		f.start = f.end - len(strings.TrimLeft(body[before:f.end], " \t\r\n:,"))
		if token.Kind() == '"' {
			f.start, f.end = f.start+1, f.end-1
		}
		path := decoder.StackPointer()
		f.name, f.key = strings.ReplaceAll(strings.TrimPrefix(string(path), "/"), "/", "."), path.LastToken()
		fields = append(fields, f)
	}
	return fields
}

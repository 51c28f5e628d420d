package readable

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"gatehouse/internal/plain"
)

const (
	maxHeaders   = 64 << 10 // bytes, in one part
	maxAddresses = 2000
	maxParts     = 200
	maxNesting   = 8
)

// part is a message or a part of one. The standard library's readers drop the
// order of headers and the text around parts, and forgive what servers read in different ways.
type part struct {
	headers    []cell
	mediaType  string
	parameters map[string]string
	body       string
}

var headerName = regexp.MustCompile(`^[!-9;-~]+$`)

func parsePart(text string) (p part, err error) {
	var folded [][]string // each header's lines
	for size := 0; text != ""; {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if line = strings.TrimSuffix(line, "\r"); line == "" {
			break
		}
		name, content, found := strings.Cut(line, ":")
		switch size += len(line); {
		case size > maxHeaders:
			return p, errors.New("its headers are over 64 KiB")
		case strings.ContainsAny(line, "\r\x00") || strings.TrimSpace(line) == "":
			return p, errors.New("a header has a stray line break")
		case (line[0] == ' ' || line[0] == '\t') && len(p.headers) > 0:
			folded[len(folded)-1] = append(folded[len(folded)-1], line)
		case found && headerName.MatchString(name):
			p.headers, folded = append(p.headers, cell{name: name}), append(folded, []string{content})
		default:
			return p, errors.New("a line among its headers is no header")
		}
	}
	for i, lines := range folded {
		p.headers[i].text = strings.TrimLeft(strings.Join(lines, ""), " \t")
	}
	for _, name := range []string{"Content-Type", "Content-Transfer-Encoding", "Content-Disposition"} {
		if len(p.all(name)) > 1 {
			return p, fmt.Errorf("it has %s twice", name)
		}
	}
	if p.mediaType, p.parameters, err = mime.ParseMediaType(cmp.Or(p.get("Content-Type"), "text/plain")); err != nil {
		return p, errors.New("a Content-Type cannot be read")
	}
	p.body = text
	return p, nil
}

func (p part) all(name string) (texts []string) {
	for _, h := range p.headers {
		if strings.EqualFold(h.name, name) {
			texts = append(texts, h.text)
		}
	}
	return texts
}

func (p part) get(name string) string { return strings.TrimSpace(strings.Join(p.all(name), ", ")) }

func listHeaders(headers []cell) string {
	lines := make([]string, len(headers))
	for i, h := range headers {
		lines[i] = plain.Line(h.name + ": " + h.text)
	}
	return strings.Join(lines, "\n")
}

// content undoes the transfer encoding.
func (p part) content() (string, error) {
	var data []byte
	var err error
	switch strings.ToLower(p.get("Content-Transfer-Encoding")) {
	case "", "7bit", "8bit", "binary":
		return p.body, nil
	case "base64":
		data, err = base64.StdEncoding.DecodeString(strings.TrimSpace(p.body))
	case "quoted-printable":
		data, err = io.ReadAll(quotedprintable.NewReader(strings.NewReader(p.body)))
	default:
		return "", errors.New("a part has an unknown transfer encoding")
	}
	if err != nil {
		return "", errors.New("a part is not in the transfer encoding that it names")
	}
	return string(data), nil
}

// splitParts also returns the text before the first part and after the last.
func splitParts(body, boundary string) (parts []string, outside string, err error) {
	var pieces []string
	start, at, closed := 0, 0, false
	for line := range strings.Lines(body) {
		if after, found := strings.CutPrefix(line, "--"+boundary); found && !closed {
			after = strings.TrimRight(after, " \t\r\n")
			if closed = after == "--"; !closed && after != "" {
				return nil, "", errors.New("a line is nearly a boundary between parts")
			}
			if len(pieces) > maxParts {
				return nil, "", fmt.Errorf("it has over %d parts", maxParts)
			}
			pieces = append(pieces, strings.TrimSuffix(strings.TrimSuffix(body[start:at], "\n"), "\r"))
			start = at + len(line)
		}
		at += len(line)
	}
	if boundary == "" || !closed {
		return nil, "", errors.New("its parts have no closing boundary")
	}
	return pieces[1:], strings.TrimSpace(pieces[0] + "\n" + body[start:]), nil
}

// toUTF8 fails where decoding would lose a byte.
func toUTF8(charset, text string) (string, error) {
	switch strings.ToLower(charset) {
	case "", "utf-8", "utf8", "us-ascii":
		return text, nil
	}
	if encoding, err := htmlindex.Get(charset); err == nil {
		if decoded, err := encoding.NewDecoder().String(text); err == nil && !strings.ContainsRune(decoded, '\ufffd') {
			return decoded, nil
		}
	}
	return "", fmt.Errorf("its text cannot be read as %.40q", charset)
}

var words = &mime.WordDecoder{CharsetReader: func(charset string, input io.Reader) (io.Reader, error) {
	data, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	text, err := toUTF8(charset, string(data))
	return strings.NewReader(text), err
}}

func decodeWords(text string) string {
	// The decoder searches to the end from each "=?", so their number is bounded.
	const maxWords = 200
	if strings.Count(text, "=?") <= maxWords {
		if decoded, err := words.DecodeHeader(text); err == nil {
			return decoded
		}
	}
	return text
}

package gate

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"gatehouse/sandbox/fault"
)

// masker keeps secrets out of all that leaves the gate for the agent or the journal.
type masker struct{ keys Keys }

func (m masker) text(text string) string {
	if masked := m.keys.Mask([]byte(text)); string(masked) != text {
		return string(masked)
	}
	return text
}

func (m masker) finds(text string) bool { return m.text(text) != text }

func (m masker) findsIn(data []byte) bool { return !bytes.Equal(m.keys.Mask(data), data) }

func (m masker) fault(err error) *fault.Error {
	known := fault.From(err, fault.Network)
	return known.Reworded("%s", m.text(known.Message))
}

// header masks values in place, and drops a header whose name holds a secret.
func (m masker) header(header http.Header) {
	// Nearly every reply is clean, and a search of all its headers at once shows it.
	all, names := make([]byte, 0, 512), make([]byte, 0, 256)
	for name, values := range header {
		names = append(append(names, name...), ' ')
		for _, value := range values {
			all = append(append(all, value...), '\n')
		}
	}
	// net/http has changed the names' case.
	if !m.findsIn(append(all, names...)) && !m.keys.FindsInAnyCase(string(names)) {
		return
	}
	for name, values := range header {
		if m.finds(name) || m.keys.FindsInAnyCase(name) {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = m.text(value)
		}
	}
}

// body masks a reply's body. If the server knows a secret, it also refuses a
// body in which the mask could miss one: the agent can often choose the charset.
func (m masker) body(body []byte, header http.Header, sensitive bool) ([]byte, error) {
	body = m.keys.Mask(body)
	if !sensitive || len(body) == 0 {
		return body, nil
	}
	if !isReadableCharset(header.Get("Content-Type")) {
		return nil, fault.New(fault.Denied, "the reply is in a charset that cannot be checked for secrets; ask for UTF-8")
	}
	if narrow := withoutNULs(body); len(narrow) < len(body) && m.findsIn(narrow) {
		return nil, fault.New(fault.Denied, "the reply holds a secret in UTF-16 or UTF-32, where it cannot be masked; ask for UTF-8")
	}
	return body, nil
}

// withoutNULs turns the ASCII in UTF-16 or UTF-32, of either byte order, into plain ASCII.
func withoutNULs(data []byte) []byte {
	if bytes.IndexByte(data, 0) < 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte{0}, nil)
}

// readableCharset matches the charsets that spell ASCII as ASCII, give or take
// NULs. EBCDIC and UTF-7 do not.
var readableCharset = regexp.MustCompile(`^["' ]*(utf-?(8|16|32)|(us-)?ascii|iso[-_]?8859|latin|(windows-?|cp)(125|874|866)|koi8|shift[-_]jis|euc-|gb|big5|binary)`)

func isReadableCharset(contentType string) bool {
	_, charset, named := strings.Cut(strings.ToLower(contentType), "charset=")
	return !named || charset == "utf-8" || readableCharset.MatchString(charset)
}

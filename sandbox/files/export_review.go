package files

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"gatehouse/internal/plain"
	"gatehouse/policies"
)

const (
	// A diff is made of files up to these.
	maxDiffed      = 4 << 20
	maxDiffedLines = 200_000
	// maxReview is shared among an export's files, of which each gets at least minReview.
	maxReview = 512 << 10
	minReview = 4 << 10
	// The beginning of a new file is shown up to these.
	previewLines = 40
	previewSize  = 4 << 10
)

// version is a file's bytes at one time. What is shown and what is hashed come from one reading.
type version struct {
	size  int64
	hash  string
	start []byte // up to maxDiffed
}

func readVersion(file io.Reader) (*version, error) {
	start, err := io.ReadAll(io.LimitReader(file, maxDiffed))
	if err != nil {
		return nil, err
	}
	size, hash, err := copyHashed(io.Discard, io.MultiReader(bytes.NewReader(start), file))
	return &version{size, hash, start}, err
}

func (v *version) whole() bool { return int64(len(v.start)) == v.size }

// sniff tells the type from the bytes that were hashed, as far as they are at hand.
func (v *version) sniff(file io.ReaderAt) (content, error) {
	found, err := sniff(bytes.NewReader(v.start), int64(len(v.start)))
	if err != nil || v.whole() || !bytes.HasPrefix(v.start, []byte("PK")) {
		return found, err
	}
	return sniff(file, v.size) // a ZIP file's kind is at its end
}

// text returns the version's start with LF line ends, and how it is saved, or "" for both if it is not text.
func (v *version) text() (text, form string) {
	head := v.start[:min(len(v.start), headSize)]
	if _, isText := asText(head); !isText || bytes.HasPrefix(head, []byte("%PDF-")) {
		return "", ""
	}
	set, wide := wideCharset(head)
	if !wide {
		set = narrowCharset(v.start)
	}
	text, form = string(set.decode(v.start)), set.name
	if bytes.HasPrefix(head, []byte("\ufeff")) {
		form += " with a byte order mark"
	}
	if strings.Contains(text, "\r\n") {
		return strings.ReplaceAll(text, "\r\n", "\n"), form + ", CRLF"
	}
	return text, form + ", LF"
}

func (v *version) String() string {
	return fmt.Sprintf("%s, SHA-256 %s", policies.Size(v.size).About(), v.hash)
}

// review is what the person reads about one file. Each line of a file's content
// begins with a diff's sign, so that none can pass for a heading.
func review(file *outgoing, before, next *version, room int, mask func(string) string) string {
	name := plain.Line(file.name)
	text, form := next.text()
	switch {
	case before == nil && form == "":
		return fmt.Sprintf("New: %s, %s, %s", name, file.content.words(), policies.Size(next.size).About())
	case before == nil:
		return "New: " + name + "\n" + beginning(mask(text))
	case before.hash == next.hash:
		return "Unchanged: " + name
	}
	var body string
	switch old, oldForm := before.text(); {
	case form == "" || oldForm == "":
		body = fmt.Sprintf("Was: %s\nNow: %s", before, next)
	case !before.whole() || !next.whole() || max(strings.Count(old, "\n"), strings.Count(text, "\n")) > maxDiffedLines:
		body = fmt.Sprintf("Was: %s\nNow: %s\nThat is too large to compare. It begins:\n%s", before, next, beginning(mask(text)))
	default:
		if form != oldForm {
			body = fmt.Sprintf("Was saved as %s; now as %s.\n", oldForm, form)
		}
		_, hunks, _ := strings.Cut(udiff.Unified("a", "b", mask(old), mask(text)), "+++ b\n")
		body += cutLines(hunks, room)
	}
	return fmt.Sprintf("Replaces: %s\n%s\nBackup: %s", name, strings.TrimSuffix(body, "\n"), plain.Line(file.Backup))
}

func beginning(text string) string {
	var shown strings.Builder
	lines := 0
	for line := range strings.Lines(plain.Prefix(text, previewSize)) {
		if lines++; lines > previewLines {
			break
		}
		shown.WriteString("+" + line)
	}
	if shown.Len()-min(lines, previewLines) < len(text) {
		return strings.TrimSuffix(shown.String(), "\n") + "\nThe rest is not shown."
	}
	return strings.TrimSuffix(shown.String(), "\n")
}

func cutLines(text string, room int) string {
	if len(text) <= room {
		return text
	}
	shown := plain.Prefix(text, room)
	return fmt.Sprintf("%s\nThe diff is cut here: %d more lines are not shown.", shown, strings.Count(text[len(shown):], "\n"))
}

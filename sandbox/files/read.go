package files

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"gatehouse/policies"
	"gatehouse/sandbox/fault"
)

// MaxImage is the largest image that Read gives. Models take 5 MB of base64.
const MaxImage = 3584 * policies.KiB

// Page is a part of a text file, or a whole image.
type Page struct {
	File
	// Text is UTF-8 with LF line ends and its secrets masked, and Encoding is how it was saved.
	Text, Encoding string
	// Next is the offset of the following page, or 0 after the last.
	Next int64

	Image     []byte
	ImageType string // its media type

	// Document is the usual extension of a PDF, DOCX or XLSX file, whose text is not for the core to get.
	Document string
}

// Read returns an image, or the text in at most limit bytes from offset. A page
// ends with a line where it can, and always between characters.
func (s *Space) Read(path string, offset, limit int64) (Page, error) {
	file, described, err := s.open(path)
	if err != nil {
		return Page{}, err
	}
	defer file.Close()
	page := Page{File: described}
	found, err := sniff(file, page.Size)
	if err != nil {
		return Page{}, diskFault(err)
	}
	if slices.Contains([]string{"pdf", "docx", "docm", "xlsx", "xlsm"}, found.extension) {
		page.Document = found.extension
		return page, nil
	}
	if offset < 0 || offset > page.Size {
		return Page{}, fault.New(fault.Invalid, "the offset %d is outside %s, which has %d bytes; start at 0", offset, page.Path, page.Size)
	}
	if slices.Contains(imageTypes, found.extension) {
		if page.Size > int64(MaxImage) {
			return Page{}, fault.New(fault.Limit, "%s is an image of %s, and at most %s can be shown. file_export can hand it to the person",
				page.Path, policies.Size(page.Size).About(), MaxImage.About())
		}
		page.ImageType = found.mediaType
		page.Image, err = readAt(file, 0, page.Size)
		return page, diskFault(err)
	}
	head, err := readAt(file, 0, min(page.Size, headSize))
	if err != nil {
		return Page{}, diskFault(err)
	}
	if _, isText := asText(head); !isText {
		return Page{}, fault.New(fault.Invalid, "%s is %s, and only text, images, PDF, DOCX and XLSX can be read. "+
			"Get the same data as CSV, JSON or text, or hand the file to the person with file_export", page.Path, found.words())
	}
	return page, diskFault(page.readText(file, head, offset, max(limit, utf8.UTFMax), s.guard.Mask))
}

// Of returns the page of a document's text that has at most limit bytes from offset.
func (p *Page) Of(text string, offset, limit int64) (Page, error) {
	page := Page{File: p.File, Encoding: p.Document}
	if offset < 0 || offset > int64(len(text)) {
		return Page{}, fault.New(fault.Invalid, "the offset %d is outside the text of %s, which has %d bytes; start at 0", offset, p.Path, len(text))
	}
	if text = text[offset:]; int64(len(text)) > limit {
		text = text[:utf8Text.pageEnd([]byte(text[:limit]))]
		page.Next = offset + int64(len(text))
	}
	page.Text = strings.ToValidUTF8(text, "")
	return page, nil
}

func (p *Page) readText(file io.ReaderAt, head []byte, offset, limit int64, mask func(string) string) error {
	set, wide := wideCharset(head)
	if wide {
		offset, limit = offset&^1, limit&^1
	}
	data, err := readAt(file, offset, min(limit, p.Size-offset))
	if err != nil {
		return err
	}
	if !wide {
		// The start alone may be plain ASCII, and the page alone too short to tell.
		set = narrowCharset(slices.Concat(head, []byte("\n"), data))
	}
	if offset+int64(len(data)) < p.Size {
		data = data[:set.pageEnd(data)]
		p.Next = offset + int64(len(data))
	}
	// The agent chooses the offset, and half of a secret would not be masked.
	const margin = 4 << 10
	before, err := readAt(file, max(0, offset-margin), min(offset, margin))
	after, afterErr := readAt(file, offset+int64(len(data)), margin)
	if err = errors.Join(err, afterErr); err != nil {
		return err
	}
	text, around := mask(string(set.decode(data))), string(set.decode(slices.Concat(before, data, after)))
	if masked := mask(around); masked != around && !strings.Contains(masked, text) {
		return fault.New(fault.Invalid, "the page at offset %d would begin or end inside a secret; try an offset a line earlier", offset)
	}
	p.Text, p.Encoding = strings.ReplaceAll(text, "\r\n", "\n"), set.name
	return nil
}

// pageEnd returns where to end a page of which more follows.
func (c charset) pageEnd(data []byte) int {
	unit := len(c.newline)
	for end := len(data); end > len(data)/2 && end >= unit; end -= unit {
		if string(data[end-unit:end]) == c.newline {
			return end
		}
	}
	// Leave a broken character, or the first half of a CRLF, for the next page.
	for end := len(data); end > 0 && end > len(data)-utf8.UTFMax; end -= unit {
		if last, _ := utf8.DecodeLastRune(c.decode(data[:end])); last != utf8.RuneError && last != '\r' {
			return end
		}
	}
	return len(data)
}

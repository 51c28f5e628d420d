package documents

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// docxParts are the parts that hold text, in the order in which it is given.
var docxParts = []struct{ glob, label string }{
	{"word/header*.xml", "[Header]\n"},
	{"word/document*.xml", ""},
	{"word/footnotes.xml", "[Footnotes]\n"},
	{"word/endnotes.xml", "[Endnotes]\n"},
	{"word/footer*.xml", "[Footer]\n"},
}

func docxText(data []byte) ([]byte, error) {
	archive, _, err := openArchive(DOCX, data)
	if err != nil {
		return nil, err
	}
	var sections []string
	hasBody := false
	for _, part := range docxParts {
		for _, file := range archive.File {
			if matches, _ := path.Match(part.glob, strings.ToLower(relative(file.Name))); !matches {
				continue
			}
			hasBody = hasBody || part.label == ""
			text, err := partText(file)
			if err != nil {
				return nil, damaged(DOCX, err)
			}
			// The first, even and odd pages often have one header in three parts.
			if text != "" && !slices.Contains(sections, part.label+text) {
				sections = append(sections, part.label+text)
			}
		}
	}
	if !hasBody {
		return nil, damaged(DOCX, "it has no word/document.xml")
	}
	return []byte(strings.Join(sections, "\n\n")), nil
}

func partText(file *zip.File) (string, error) {
	content, err := file.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	w := wordText{decoder: xml.NewDecoder(content)}
	for err == nil {
		err = w.step()
	}
	if !errors.Is(err, io.EOF) {
		return "", err
	}
	return strings.Trim(string(w.text), "\n"), nil
}

// wordText writes a paragraph as a line, and a table's row as a line with tabs between its cells.
type wordText struct {
	decoder *xml.Decoder
	text    []byte
	cells   int // how many table cells are open
}

func (w *wordText) step() error {
	token, err := w.decoder.Token()
	switch element := token.(type) {
	case xml.StartElement:
		return w.open(element)
	case xml.EndElement:
		w.close(element.Name.Local)
	}
	return err
}

func (w *wordText) open(element xml.StartElement) error {
	switch element.Name.Local {
	case "t":
		var run string
		err := w.decoder.DecodeElement(&run, &element)
		w.text = append(w.text, run...)
		return err
	case "tabs", "del", "moveFrom", "Fallback", "pPrChange": // tab stops, struck-out changes, and a text box's second copy
		return w.decoder.Skip()
	case "tab", "ptab":
		w.separate('\t')
	case "br", "cr":
		w.separate('\n')
	case "noBreakHyphen":
		w.text = append(w.text, '-')
	case "numPr":
		w.text = append(w.text, "- "...)
	case "tc":
		w.cells++
	}
	return nil
}

func (w *wordText) close(name string) {
	switch name {
	case "p":
		w.separate('\n')
	case "tc":
		w.cells--
		w.text = bytes.TrimRight(w.text, " ")
		w.separate('\t')
	case "tr":
		w.text = bytes.TrimSuffix(w.text, []byte("\t"))
		w.separate('\n')
	}
}

// separate writes a space within a cell, so that a row keeps its line and its columns.
func (w *wordText) separate(with byte) {
	if w.cells > 0 {
		with = ' '
	}
	w.text = append(w.text, with)
}

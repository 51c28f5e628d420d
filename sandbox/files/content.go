package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

const (
	// headSize is how much of a file's start tells its type.
	headSize = 64 << 10
	// tailSize is how much of a ZIP file's end is searched for its members' names.
	tailSize = 1 << 20
)

// content is what a file's bytes show it to be.
type content struct {
	// extension is the usual one, or "" if the type has none or is unknown.
	extension string
	mediaType string
	// inert is set for text that is neither a script nor a page.
	inert bool
}

// activeText is the text that something runs or renders when it is opened.
var activeText = []string{"html", "svg", "php", "js", "lua", "pl", "py", "rb", "sh", "tcl", "rtf", "ps", "pdf"}

func readAt(file io.ReaderAt, offset, size int64) ([]byte, error) {
	data := make([]byte, size)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// sniff tells what a file of that size holds.
func sniff(file io.ReaderAt, size int64) (content, error) {
	head, err := readAt(file, 0, min(size, headSize))
	if err != nil {
		return content{}, err
	}
	if bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("%PDF-")) {
		return content{extension: "pdf", mediaType: "application/pdf"}, nil
	}
	// The library takes that mark anywhere near the start, as inside a program or a page.
	head = bytes.ReplaceAll(head, []byte("%PDF-"), []byte("%PDF_"))
	if text, ok := asText(head); ok {
		return sniffText(text), nil
	}
	detected := mimetype.Detect(head)
	for kind := detected; kind != nil; kind = kind.Parent() {
		switch kind.Extension() {
		case ".zip":
			tail, err := readAt(file, max(0, size-tailSize), min(size, tailSize))
			return sniffZip(contentOf(detected), zipNames(tail)), err
		case ".png": // or its animated form
			return contentOf(kind), nil
		case ".txt": // a byte order mark before what is not text
			return content{mediaType: "application/octet-stream"}, nil
		}
	}
	return contentOf(detected), nil
}

func contentOf(detected *mimetype.MIME) content {
	mediaType, _, _ := strings.Cut(detected.String(), ";")
	return content{extension: strings.TrimPrefix(detected.Extension(), "."), mediaType: mediaType}
}

// sniffText judges decoded text, so that no encoding hides a script.
func sniffText(text []byte) content {
	text = bytes.TrimSpace(bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' {
			return ' '
		}
		return r
	}, text))
	detected := mimetype.Detect(text)
	found := contentOf(detected)
	switch start := strings.ToLower(string(text[:min(len(text), 16)])); {
	case slices.Contains(activeText, found.extension):
		return found
	case strings.HasPrefix(start, "#!"):
		return content{extension: "sh", mediaType: "text/x-shellscript"}
	case strings.HasPrefix(start, "@echo off"):
		return content{extension: "bat", mediaType: "text/x-msdos-batch"}
	case strings.HasPrefix(start, "<") && holdsPage(text):
		return content{extension: "html", mediaType: "text/html"}
	}
	for kind := detected; kind != nil; kind = kind.Parent() {
		if kind.Extension() == ".json" || kind == detected && kind.Parent() != nil && kind.Parent().Extension() == ".txt" {
			found = contentOf(kind)
			found.inert = true
			return found
		}
	}
	// This includes a table that begins like another format, as with "MZ,Mozambique".
	return content{extension: "txt", mediaType: "text/plain", inert: true}
}

func holdsPage(text []byte) bool {
	text = bytes.ToLower(text)
	return slices.ContainsFunc([]string{"<html", "<script", "<body", "<iframe", "<svg"}, func(tag string) bool {
		return bytes.Contains(text, []byte(tag))
	})
}

// sniffZip tells the formats that are ZIP files apart by their members, which
// writers put in any order, so that the file's start does not show them.
func sniffZip(guess content, names []string) content {
	for _, office := range [][2]string{{"xl/workbook.xml", "xls"}, {"word/document.xml", "doc"}, {"ppt/presentation.xml", "ppt"}} {
		if !slices.Contains(names, office[0]) || !slices.Contains(names, "[content_types].xml") {
			continue
		}
		extension := office[1] + "x"
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, "vbaproject.bin") }) {
			extension = office[1] + "m"
		}
		return content{extension: extension, mediaType: "application/zip"}
	}
	switch {
	case slices.Contains(names, "androidmanifest.xml"):
		guess.extension = "apk"
	case slices.Contains(names, "meta-inf/manifest.mf"):
		guess.extension = "jar"
	case slices.Contains([]string{"xlsx", "docx", "pptx"}, guess.extension):
		guess.extension = "zip"
	}
	return guess
}

// zipNames returns the lower-case names in the directory that ends a ZIP file.
// Nothing is unpacked: that is no work for the core.
func zipNames(tail []byte) (names []string) {
	const endSize, entrySize = 22, 46
	end := bytes.LastIndex(tail, []byte("PK\x05\x06"))
	if end < 0 || len(tail)-end < endSize {
		return nil
	}
	size := int64(binary.LittleEndian.Uint32(tail[end+12:]))
	if zip64 := bytes.LastIndex(tail[:end], []byte("PK\x06\x06")); zip64 >= 0 && end-zip64 == 76 {
		end, size = zip64, int64(binary.LittleEndian.Uint32(tail[zip64+40:]))
	}
	if size > int64(end) {
		return nil
	}
	for rest := tail[end-int(size) : end]; len(rest) >= entrySize && bytes.HasPrefix(rest, []byte("PK\x01\x02")); {
		length := func(at int) int { return int(binary.LittleEndian.Uint16(rest[at:])) }
		next := entrySize + length(28) + length(30) + length(32)
		if next > len(rest) {
			break
		}
		names = append(names, strings.ToLower(strings.ReplaceAll(string(rest[entrySize:entrySize+length(28)]), `\`, "/")))
		rest = rest[next:]
	}
	return names
}

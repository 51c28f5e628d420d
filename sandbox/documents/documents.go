// Package documents reads the text of PDF, DOCX and XLSX files, and opens ZIP archives.
//
// Text and Unzip parse untrusted bytes, so only the confined worker calls them.
package documents

import (
	"bytes"
	"context"
	"path"
	"strings"

	"gatehouse/sandbox/fault"
)

// The names of Text and Unzip in the worker's table of jobs.
const (
	TextJob  = "text"
	UnzipJob = "unzip"
)

const maxText = 32 << 20

// Format is a kind of document.
type Format string

// The formats that have text.
const (
	PDF  Format = "PDF"
	DOCX Format = "DOCX"
	XLSX Format = "XLSX"
)

// FormatOf returns the format that a file claims to have, or "". It parses nothing.
func FormatOf(name string, data []byte) Format {
	if bytes.HasPrefix(data, []byte("%PDF-")) {
		return PDF
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".pdf":
		return PDF
	case ".docx", ".docm":
		return DOCX
	case ".xlsx", ".xlsm":
		return XLSX
	}
	return ""
}

// Text returns a document's text in UTF-8. memory is what the process may use.
func Text(ctx context.Context, format Format, data []byte, memory int64) (text []byte, err error) {
	switch format {
	case PDF:
		text, err = pdfText(ctx, data, memory)
	case DOCX:
		text, err = docxText(data)
	case XLSX:
		text, err = xlsxText(data)
	default:
		err = fault.New(fault.Invalid, "%q is no format of document", format)
	}
	if len(text) > maxText {
		return nil, fault.New(fault.Limit, "it has more than %dMiB of text; ask for it in parts", maxText>>20)
	}
	return text, err
}

func damaged(what any, cause any) error {
	return fault.New(fault.Invalid, "it is damaged, or is no %s file (%.200v); get it again, or in another format", what, cause)
}

func encrypted() error {
	return fault.New(fault.Invalid, "it is encrypted; ask the person for a copy without a password")
}

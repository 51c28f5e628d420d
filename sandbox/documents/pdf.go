package documents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"gatehouse/sandbox/fault"
)

// fewPages is how many full pages the interpreter reads in the time that it takes to compile
// PDFium, which then reads them some fifty times faster.
const fewPages = 12

// What PDFium needs to be interpreted, and to be compiled, before the file's own copies.
const (
	interpreterMemory = 192 << 20
	compilerMemory    = 384 << 20
)

// pdfFile is a PDF open in a PDFium of its own.
type pdfFile struct {
	pool     pdfium.Pool
	engine   pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

func pdfText(ctx context.Context, data []byte, memory int64) ([]byte, error) {
	if memory < interpreterMemory {
		return nil, fault.AtLimit("limits.memory", "reading a PDF takes %dMiB of memory; ask the person to raise limits.memory", interpreterMemory>>20)
	}
	file, err := openPDF(ctx, wazero.NewRuntimeConfigInterpreter(), data)
	if err == nil && file.pages > fewPages && memory >= compilerMemory+3*int64(len(data)) {
		file.close()
		file, err = openPDF(experimental.WithCompilationWorkers(ctx, 2), wazero.NewRuntimeConfig(), data)
	}
	if err != nil {
		return nil, err
	}
	defer file.close()
	return file.text()
}

func openPDF(ctx context.Context, config wazero.RuntimeConfig, data []byte) (*pdfFile, error) {
	// Left unset, these would be the whole disk and the worker's own pipe.
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling),
	})
	if err != nil {
		return nil, fmt.Errorf("start the PDF reader: %w", err)
	}
	file := &pdfFile{pool: pool}
	if err := file.load(ctx, data); err != nil {
		file.close()
		return nil, err
	}
	return file, nil
}

func (f *pdfFile) load(ctx context.Context, data []byte) (err error) {
	if f.engine, err = f.pool.GetInstanceWithContext(ctx); err != nil {
		return fmt.Errorf("start the PDF reader: %w", err)
	}
	opened, err := f.engine.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return encrypted()
	case err != nil:
		return damaged(PDF, err)
	}
	count, err := f.engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return damaged(PDF, err)
	}
	f.document, f.pages = opened.Document, count.PageCount
	return nil
}

func (f *pdfFile) close() { _ = f.pool.Close() } // only memory is given back

// text marks the pages that it has nothing of, so that nobody takes a part for the whole.
func (f *pdfFile) text() ([]byte, error) {
	var text []byte
	var broken error
	found := false
	for i := 0; i < f.pages && len(text) <= maxText; i++ {
		page, err := f.engine.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: i}}})
		switch {
		case err != nil:
			broken = err
			text = fmt.Appendf(text, "[Page %d is damaged]\n", i+1)
		case strings.TrimSpace(page.Text) == "":
			text = fmt.Appendf(text, "[Page %d has no text]\n", i+1)
		default:
			found = true
			text = fmt.Appendf(text, "[Page %d]\n%s\n", i+1, strings.ReplaceAll(page.Text, "\r\n", "\n"))
		}
	}
	switch {
	case found:
		return text, nil
	case broken != nil:
		return nil, damaged(PDF, broken)
	}
	return nil, fault.New(fault.Invalid, "it has no text, and may be a scan; ask the person for its pages as images, or for the original")
}

//go:build !race

// The race detector makes PDFium take minutes, and the worker serves a job on one goroutine.

package documents_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"gatehouse/sandbox/documents"
	"gatehouse/sandbox/isolate"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == isolate.WorkerArg {
		isolate.RunWorker()
	}
	os.Exit(m.Run())
}

// pdfOf makes a PDF whose pages all have that content. It has no table of offsets, which readers rebuild.
func pdfOf(pages int, content, trailer string) []byte {
	var kids, objects string
	for n := 10; n < 10+pages; n++ {
		kids += fmt.Sprintf("%d 0 R ", n)
		objects += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 3 0 R"+
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj\n", n)
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj\n"+
		"3 0 obj <</Length %d>> stream\n%s\nendstream endobj\n%strailer <</Root 1 0 R%s>>\n%%%%EOF\n", pages, kids, len(content), content, objects, trailer)
}

func TestPDFsInTheConfinedWorker(t *testing.T) {
	printed, err := os.ReadFile("testdata/printed.pdf") // by Chromium
	if err != nil {
		t.Fatal(err)
	}
	pool := isolate.NewPool(os.Args[0])
	t.Cleanup(pool.Close)
	const hello = "BT /F 12 Tf 20 100 Td (Hello) Tj ET"
	key := strings.Repeat("ab", 32)
	for _, c := range []struct {
		name   string
		data   []byte
		memory int64
		want   string
	}{
		{"long enough to compile for", pdfOf(40, hello, ""), 512, "[Page 39]\nHello\n[Page 40]\nHello\n"},
		{"printed", printed, 512, "[Page 1]\nOffice report for May\nЧай 1 234,50\nКофе 99,00\n[Page 2 has no text]\n"},
		{"a scan", pdfOf(1, "0 0 9 9 re f", ""), 512, "invalid: it has no text"},
		{"encrypted", pdfOf(1, hello, "/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>"), 512, "invalid: it is encrypted"},
		{"broken", printed[:300], 512, "invalid: it is damaged, or is no PDF file"},
		{"too little memory", printed, 128, "limit: reading a PDF takes 192MiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			group := pool.NewGroup()
			defer group.Close()
			_, text, err := group.Job(t.Context(), documents.TextJob, []byte(`"PDF"`), c.data, isolate.Limits{Time: 5 * time.Minute, Memory: c.memory << 20})
			if err != nil {
				text = []byte(err.Error())
			}
			if !strings.Contains(string(text), c.want) {
				t.Errorf("got %q, want %q", text, c.want)
			}
		})
	}
}

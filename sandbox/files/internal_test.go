package files

import (
	"archive/zip"
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"gatehouse/internal/plain"
)

func (s *Space) SetScanTimeout(timeout time.Duration) { s.scanTimeout = timeout }

var names = map[string]string{
	"../../etc/passwd": "passwd", `C:\Users\a\b.pdf`: "b.pdf", "..": "download", "": "download", ".csv": "download.csv",
	".hidden.txt": "hidden.txt", "-rf.txt": "rf.txt", "a.pdf. . ": "a.pdf", "a\u202efdp.exe": "afdp.exe", "a\x00\x1b[2J\n.txt": "a[2J .txt",
	"con.txt": "_con.txt", "COM¹ .csv": "_COM¹ .csv", "a.txt:stream": "a.txt_stream", "Отчёт за 月.csv": "Отчёт за 月.csv",
	"a" + strings.Repeat(" ", 99) + ".exe": "a .exe", strings.Repeat("я", 500) + ".pdf": strings.Repeat("я", 88) + ".pdf",
}

func TestNamesAreMadeSafe(t *testing.T) {
	for given, want := range names {
		if got := safeName(given); got != want {
			t.Errorf("%q became %q, want %q", given, got, want)
		}
	}
	pieces := []string{".", "..", " ", "/", `\`, "-", "nul", "LPT1", ":", "\u202e", "\u0301", "\xff", "\u00a0", "я", "pdf", strings.Repeat("x", 87)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var name string
		for range random.IntN(8) {
			name += pieces[random.IntN(len(pieces))]
		}
		checkName(t, name)
	}
}

func checkName(t *testing.T, given string) {
	name := safeName(given)
	if isSpecial(name) || !filepath.IsLocal(name) || strings.Contains(name, "/") || len(name) > maxName ||
		!utf8.ValidString(name) || plain.Line(name) != name || strings.ContainsAny(name[:1], ".- ") {
		t.Fatalf("%q became %q", given, name)
	}
}

func FuzzSafeName(f *testing.F) {
	for name := range names {
		f.Add(name)
	}
	f.Fuzz(checkName)
}

func FuzzSniff(f *testing.F) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	_, _ = writer.Create("xl/workbook.xml")
	writer.Close()
	f.Add(archive.Bytes())
	f.Add([]byte("\xff\xfe#\x00!\x00"))
	f.Add([]byte("a;b\n1;2\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		zipNames(data)
		found, err := sniff(bytes.NewReader(data), int64(len(data)))
		if err != nil || found.fits("pdf") && !bytes.Contains(data, []byte("%PDF-")) {
			t.Fatalf("got %+v, %v", found, err)
		}
	})
}

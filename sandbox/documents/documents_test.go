package documents

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// zipOf packs names and contents in turn. A file named "link" is one.
func zipOf(t testing.TB, files ...string) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: files[i], Method: zip.Deflate}
		if header.Name == "link" {
			header.SetMode(fs.ModeSymlink)
		}
		content, err := w.CreateHeader(header)
		if err == nil {
			_, err = content.Write([]byte(files[i+1]))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// patched changes a field of the first file's entry in the archive's directory.
func patched(archive []byte, offset int, value uint32) []byte {
	binary.LittleEndian.PutUint32(archive[bytes.Index(archive, []byte("PK\x01\x02"))+offset:], value)
	return archive
}

const flagsAt, sizeAt = 8, 24

func unzipped(data []byte) ([]Member, error) {
	index, contents, err := Unzip(data)
	if err != nil {
		return nil, err
	}
	return index.Members(contents)
}

func TestUnzip(t *testing.T) {
	zeros := strings.Repeat("0", anyRatio)
	var many []string
	for i := range maxMembers + 1 {
		many = append(many, fmt.Sprintf("%d/", i), "")
	}
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"files only", zipOf(t, "a/", "", "a/b.csv", "1", "link", "/etc", "__MACOSX/._b", "x", "чай.txt", "22"), "[{a/b.csv 1} {чай.txt 22}]"},
		{"climbing names", zipOf(t, "../../a", "1", `..\b\c`, "2", "/d", "3"), "[{a 1} {b/c 2} {d 3}]"},
		{"CP866", zipOf(t, "\x8e\xe2\xe7\xf1\xe2.csv", "1"), "[{Отчёт.csv 1}]"},
		{"CP437", zipOf(t, "Gr\x94\xe1e caf\x82.csv", "1"), "[{Größe café.csv 1}]"},
		{"tightly packed", zipOf(t, "a", zeros), "[{a 0000"},
		{"a bomb", zipOf(t, "a", zeros, "b", "0"), "limit: it unpacks to more than 200 times"},
		{"a bomb that lies", patched(zipOf(t, "a", zeros), sizeAt, 1), "invalid: it is damaged"},
		{"too large", append(make([]byte, 1<<20), patched(zipOf(t, "a", "1"), sizeAt, maxUnpacked+1)...), "limit: it unpacks to more than 128MiB"},
		{"all the members allowed", zipOf(t, many[2:]...), "[]"},
		{"one more", zipOf(t, many...), "limit: it holds more than 2000 files"},
		{"encrypted", patched(zipOf(t, "a", "1"), flagsAt, 1), "invalid: it is encrypted"},
		{"a page", []byte("<html>"), "invalid: it is damaged, or is no ZIP file"},
	} {
		members, err := unzipped(c.data)
		got := fmt.Sprintf("%s", members)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %.200s, want %s", c.name, got, c.want)
		}
	}
	if _, err := (Index{{"a", 2}}).Members([]byte("1")); err == nil {
		t.Error("an index that is longer than its contents was believed")
	}
}

const wordBody = `<w:document xmlns:w="w"><w:body>
<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Ch</w:t></w:r><w:r><w:t xml:space="preserve">ai &amp; </w:t><w:tab/><w:t>кофе</w:t></w:r></w:p>
<w:p><w:pPr><w:numPr/></w:pPr><w:del><w:r><w:br/><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>new</w:t></w:r></w:ins></w:p>
<w:tbl><w:tr><w:tc><w:p/></w:tc><w:tc><w:p><w:r><w:t>two</w:t></w:r></w:p><w:p><w:r><w:t>lines</w:t></w:r></w:p></w:tc></w:tr>
<w:tr><w:tc><w:p><w:r><w:t>1</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>2</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>`

func workbook(t *testing.T) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("Май")
	var saved bytes.Buffer
	err = errors.Join(err, book.SetSheetRow("Sheet1", "A1", &[]any{"a\nb", nil, 1.5}), book.SetCellStr("Май", "A1", "чай"), book.Write(&saved))
	if err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

func TestText(t *testing.T) {
	const header = "<hdr><p><t>Acme</t></p></hdr>"
	bomb := zipOf(t, "word/document.xml", strings.Repeat(" ", anyRatio+1))
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{
			"A.DOCX", zipOf(t, "word/document.xml", wordBody, "word/header1.xml", header, "word/header2.xml", header),
			"[Header]\nAcme\n\nChai & \tкофе\n- new\n\ttwo lines\n1\t2",
		},
		{"a.xlsx", workbook(t), "[Sheet \"Sheet1\"]\na b\t\t1.5\n[Sheet \"Май\"]\nчай\n"},
		{"cut.docx", zipOf(t, "word/document.xml", wordBody[:200]), "invalid: it is damaged, or is no DOCX file (XML syntax error"},
		{"other.docx", zipOf(t, "a", "1"), "invalid: it is damaged, or is no DOCX file (it has no word/document.xml)"},
		{"locked.docx", []byte("\xd0\xcf\x11\xe0"), "invalid: it is encrypted"},
		{"bomb.docx", bomb, "limit: it unpacks to more than 200 times"},
		{"bomb.xlsx", bomb, "limit: it unpacks to more than 200 times"},
	} {
		text, err := Text(t.Context(), FormatOf(c.name, c.data), c.data, 512<<20)
		if err != nil && !strings.HasPrefix(err.Error(), c.want) || err == nil && string(text) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, text, err, c.want)
		}
	}
}

func FuzzUnzip(f *testing.F) {
	f.Add(zipOf(f, "../a", "1", "\x8e\xe2/b", "2"))
	f.Fuzz(func(t *testing.T, data []byte) {
		members, _ := unzipped(data)
		for _, member := range members {
			if !fs.ValidPath(member.Name) {
				t.Errorf("a member is named %q", member.Name)
			}
		}
	})
}

func FuzzDOCX(f *testing.F) {
	f.Add(wordBody)
	f.Fuzz(func(t *testing.T, body string) {
		if text, _ := docxText(zipOf(t, "word/document.xml", body)); len(text) > len(body) {
			t.Errorf("%d bytes of XML gave %d of text", len(body), len(text))
		}
	})
}

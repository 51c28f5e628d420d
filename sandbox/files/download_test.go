package files_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

const (
	pdf     = "%PDF-1.7\n%\xe2\xe3\n1 0 obj\n<<>>\nendobj\n"
	png     = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00"
	jpeg    = "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x00\x00"
	elf     = "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x3e\x00"
	exe     = "MZ\x90\x00\x03\x00\x00\x00\x04\x00"
	russian = "Товар;Цена\r\nЧайник;1 234,50\r\n"
)

var (
	utf16LE     = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	utf16BEBare = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

func saved(as encoding.Encoding, text string) string {
	data, err := as.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return data
}

// zipOf stores members that are too long for the file's start to show the later ones.
func zipOf(names ...string) string {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, name := range names {
		member, _ := writer.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = member.Write(make([]byte, 70_000))
	}
	writer.Close()
	return out.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, task *filestest.Task, name, content string) string {
	t.Helper()
	file, err := task.Save(name, content)
	must(t, err)
	return file.Path
}

func wantFault(t *testing.T, err error, code fault.Code, reason string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), reason) {
		t.Errorf("got %v\nwant %s: ...%s...", err, code, reason)
	}
}

func wantOnDisk(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got := filestest.OnDisk(dir); !slices.Equal(got, want) {
		t.Errorf("on disk are %q, want %q", got, want)
	}
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell, or links")
	}
}

func allow(context.Context, guard.Question) guard.Choice { return guard.Allow }

func TestAFileWhoseNameAndContentAgreeIsKept(t *testing.T) {
	workbook := zipOf("docProps/app.xml", "xl/workbook.xml", "[Content_Types].xml")
	for _, c := range []struct{ name, content, kept, types string }{
		{name: "a.pdf", content: pdf},
		{name: "A.PDF", content: "\r\n" + pdf},
		{name: "a.csv", content: russian},
		{name: "1251.csv", content: saved(charmap.Windows1251, russian)},
		{name: "wide.csv", content: saved(utf16LE, russian)},
		{name: "bare.csv", content: saved(utf16BEBare, russian)},
		{name: "empty.csv"},
		{name: "countries.csv", content: "MZ,Mozambique\nBM,Bermuda\n"},
		{name: "codes.csv", content: "code\n0104600439931256\x1d93Zjqw\n0104600439931257\x1d93Zjqw\n"},
		{name: "notes.txt", content: "A PDF begins with %PDF-1.7"},
		{name: "a.json", content: `{"html": "<script>"}`},
		{name: "a.xlsx", content: workbook},
		{name: "a.zip", content: zipOf("xl/notes.txt")},
		{name: "a.jpeg", content: jpeg},
		{name: "really.jpg", content: png, kept: "really.png"},
		{name: "Invoice no. 5", content: pdf, kept: "Invoice no. 5.pdf"},
		{name: "book", content: workbook, kept: "book.xlsx"},
		{name: "table", content: "a,b\n1,2\n3,4\n", kept: "table.csv"},
		{name: "tabs", content: "a\tb\n1\t2\n3\t4\n", kept: "tabs.txt"},
		{name: filestest.Secret + ".txt", kept: "[secret].txt"},
		{name: "a.jpg", content: jpeg, types: `"JPEG"`},
		{name: "a.tar.gz", content: "\x1f\x8b\x08\x00\x00\x00", types: `"tar.gz"`},
		{name: "a.htm", content: "<!doctype html><p>", types: `"html"`},
		{name: "a.xml", content: `<?xml version="1.0"?><a/>`, types: `"xml"`},
		{name: "a.dat", content: "\x01\x00\x02\x03", types: `"dat"`},
	} {
		task := filestest.New(t, "")
		if c.types != "" {
			task.SetPolicy("[downloads]\ntypes = [" + c.types + "]")
		}
		if c.kept == "" {
			c.kept = c.name
		}
		file, err := task.Save(c.name, c.content)
		if err != nil || file.Path != "downloads/"+c.kept || file.SHA256 != guard.Hash([]byte(c.content)) {
			t.Errorf("%s: got %+v, %v", c.name, file, err)
			continue
		}
		wantOnDisk(t, task.Dir(), file.Path)
		row := task.Rows("download")[0]
		if row["decision"] != "allow" || row["sha256"] != file.SHA256 || row["size"] != float64(len(c.content)) || row["url"] != "https://shop.example/get?key=***" {
			t.Errorf("%s: the journal has %v", c.name, row)
		}
	}
}

func TestAFileOfAnotherTypeIsRefusedAndDeleted(t *testing.T) {
	for _, c := range []struct{ name, content, reason string }{
		{"setup.exe", exe, ".exe files are not among"},
		{"a.pdf.bat", "text", ".bat files are not among"},
		{"a.exe. ", "text", ".exe files are not among"},
		{"a.pdf", exe, "its content is exe"},
		{"both.pdf", exe + pdf, "its content is exe"},
		{"a.txt", elf, "its content is application/x-executable"},
		{"program", elf, "not among the types allowed"},
		{"a.csv", "#!/opt/odd/shell\nrm x\n", "its content is sh"},
		{"a.txt", "@ECHO OFF\r\ndel x", "its content is bat"},
		{"a.txt", "#!/usr/bin/env python\n", "its content is py"},
		{"a.pdf", "<!DOCTYPE html><p>Sign in %PDF-1.4", "is a web page"},
		{"wide.csv", saved(utf16LE, "\n <html><script>1</script>"), "is a web page"},
		{"a.txt", "<meta charset=utf-8><script>1</script>", "is a web page"},
		{"a.png", `<svg xmlns="http://www.w3.org/2000/svg"></svg>`, "its content is svg"},
		{"padded.txt", "#!/bin/sh\nls\n#" + strings.Repeat("a\x00", 99), "binary data"},
		{"padded.csv", "MZ" + strings.Repeat("a\x00", 99), "its content is exe"},
		{"bom.txt", "\ufeff" + elf, "binary data"},
		{"empty.pdf", "", "its content is text"},
		{"a.xlsx", zipOf("xl/run.exe"), "its content is zip"},
		{"macros.xlsx", zipOf("[Content_Types].xml", "xl/workbook.xml", "xl/vbaProject.bin"), "its content is xlsm"},
		{"a.zip", zipOf("Main.class", "META-INF/MANIFEST.MF"), "its content is jar"},
		{"a.jpg", "GIF89a\x00\x00\x00", "its content is gif"},
	} {
		t.Run(c.name, func(t *testing.T) {
			task := filestest.New(t, "")
			_, err := task.Save(c.name, c.content)
			wantFault(t, err, fault.Denied, c.reason)
			wantOnDisk(t, task.Dir())
			if rows := task.Rows("download"); len(rows) != 1 || rows[0]["decision"] != "deny" || rows[0]["rule"] != "downloads.types" {
				t.Errorf("the journal has %v", rows)
			}
		})
	}
}

func TestDownloadsOfOneNameAtOnceAreAllKept(t *testing.T) {
	task := filestest.New(t, "")
	var saving sync.WaitGroup
	for i := range 20 {
		saving.Go(func() {
			file, err := task.Save("a.txt", fmt.Sprint(i))
			if page, _ := task.Read(file.Path, 0, 99); err != nil || page.Text != fmt.Sprint(i) {
				t.Errorf("%d: %q, %v", i, page.Text, err)
			}
		})
	}
	saving.Wait()
	if kept := task.Close(); len(kept) != 20 || !slices.Contains(kept, "downloads/a (20).txt") {
		t.Errorf("kept %q", kept)
	}
	_, err := task.Save("late.txt", "")
	wantFault(t, err, fault.Stopped, "the task has ended")
}

func TestSizeAndDiskLimits(t *testing.T) {
	task := filestest.New(t, "[downloads]\nmax_size = \"1kB\"\n[limits]\ndisk = \"2kB\"")
	full := strings.Repeat("a", 1000)
	_, err := task.Save("over.txt", full+"a")
	wantFault(t, err, fault.Limit, "downloads.max_size")
	refunded, err := task.Expect("broken.txt", "")
	must(t, err)
	must(t, refunded.Grow(t.Context(), 1000))
	refunded.Abandon(os.ErrClosed)
	save(t, task, "1.txt", full)
	save(t, task, "2.txt", full)

	task.Person = allow
	save(t, task, "3.txt", full)
	save(t, task, "4.txt", full)
	if asked := task.Questions(); len(asked) != 1 || asked[0].Kind != guard.KindLimit || asked[0].Rule != "limits.disk" {
		t.Errorf("asked %+v", asked)
	} else if l := asked[0].Limit; l.Unit != guard.UnitDisk || l.Allowed != l.Extra || l.Used > l.Allowed || l.Used+l.Next <= l.Allowed {
		t.Errorf("the question's meter is %+v", l)
	}
	task.Person = nil
	_, err = task.Save("5.txt", "a")
	wantFault(t, err, fault.Limit, "limits.disk")
	wantOnDisk(t, task.Dir(), "downloads/1.txt", "downloads/2.txt", "downloads/3.txt", "downloads/4.txt")
	if rows := task.Rows("download"); rows[0]["rule"] != "downloads.max_size" || rows[len(rows)-1]["rule"] != "limits.disk" {
		t.Errorf("the journal has %v", rows)
	}
}

func TestScan(t *testing.T) {
	needsUnix(t)
	shell := func(script string) string { return fmt.Sprintf(`["sh", "-c", %q, "scan"]`, script) }
	for reason, command := range map[string]string{
		"did not pass it (exit status 1)": shell(`echo FOUND; ! grep -q virus "$1"`),
		"could not be run":                `["/no/such/scanner"]`,
		"did not end within":              shell("sleep 600; true"),
		"changed or removed":              shell(`echo more >> "$1"`),
	} {
		task := filestest.New(t, "[downloads]\nscan = "+command)
		if strings.Contains(command, "sleep") {
			task.SetScanTimeout(50 * time.Millisecond)
		}
		_, err := task.Save("a.txt", "a virus")
		wantFault(t, err, fault.Denied, reason)
		wantOnDisk(t, task.Dir())
		if row := task.Rows("download")[0]; row["rule"] != "downloads.scan" || strings.Contains(command, "FOUND") && row["scan"] != "FOUND" {
			t.Errorf("the journal has %v", row)
		}
	}
	task := filestest.New(t, "")
	unseen := filepath.Join(task.Dir(), "downloads")
	task.SetPolicy("[downloads]\nscan = " + shell(`grep -q clean "$1" && test ! -x "$1" && test ! -e `+unseen))
	wantOnDisk(t, task.Dir(), save(t, task, "$(exit 1); a.txt", "clean"))
}

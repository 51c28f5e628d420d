package files_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestOddPathsLeadNowhere(t *testing.T) {
	needsUnix(t)
	task, to := exporting(t, "allow")
	save(t, task, "a.txt", "mine")
	outside := filepath.Join(task.Dir(), "staging", "b.txt")
	write(t, outside, "not mine")
	for link, target := range map[string]string{"abs.txt": outside, "rel.txt": "../staging/b.txt", "dir": "../staging", "near.txt": "a.txt"} {
		must(t, os.Symlink(target, filepath.Join(task.Dir(), "downloads", link)))
	}
	for code, paths := range map[fault.Code][]string{
		fault.NotFound: {"downloads/abs.txt", "downloads/rel.txt", "downloads/dir/b.txt", "downloads/near.txt", "downloads/none.txt", "downloads/a.txt/b"},
		fault.Invalid: {
			outside, "staging/b.txt", "a.txt", "downloads/../staging/b.txt", `downloads/..\staging\b.txt`, "downloads//a.txt",
			"downloads/NUL", "downloads/com1.txt", "downloads/a.txt:x", "downloads/a.txt.", "downloads/a.txt\x00",
		},
	} {
		for _, path := range paths {
			_, readErr := task.Read(path, 0, 99)
			_, listErr := task.List(path)
			_, _, stageErr := task.Stage(t.Context(), []string{path})
			_, exportErr := task.Export(t.Context(), []string{path})
			for _, err := range []error{readErr, listErr, stageErr, exportErr} {
				wantFault(t, err, code, "file_list")
			}
		}
	}
	wantOnDisk(t, to)
	for _, path := range []string{"", "downloads", "./downloads/", "downloads/a.txt"} {
		if listed, err := task.List(path); err != nil || len(listed) != 1 || listed[0] != (files.File{Path: "downloads/a.txt", Size: 4}) {
			t.Errorf("%q lists %v, %v", path, listed, err)
		}
	}
}

func TestPagesAddUpToTheTextInEveryEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range []struct {
		as   encoding.Encoding
		name string
		text string
	}{
		{unicode.UTF8, "utf-8", russian + strings.Repeat("😀é", 40)},
		{unicode.UTF8BOM, "utf-8", russian},
		{utf16LE, "utf-16le", russian + strings.Repeat("😀\u0a0a", 40)},
		{utf16BEBare, "utf-16be", russian},
		{charmap.Windows1251, "windows-1251", russian},
		{charmap.Windows1252, "windows-1252", "Größe;Prix\r\nCafé crème;12 €\r\n"},
	} {
		task, text := filestest.New(t, ""), strings.Repeat(c.text, 5)
		path := save(t, task, "a.csv", saved(c.as, text))
		for range 20 {
			limit, got := 5+random.Int64N(100), ""
			for page, first := (files.Page{}), true; first || page.Next > 0; first = false {
				var err error
				if page, err = task.Read(path, page.Next, limit); err != nil || page.Encoding != c.name {
					t.Fatalf("%s was read as %s: %v", c.name, page.Encoding, err)
				}
				got += page.Text
			}
			if want := strings.ReplaceAll(text, "\r\n", "\n"); got != want {
				t.Fatalf("%s in pages of %d:\n%q, want\n%q", c.name, limit, got, want)
			}
		}
	}
}

func TestNoOffsetShowsAPartOfASecret(t *testing.T) {
	task := filestest.New(t, "")
	path := save(t, task, "a.txt", "pin "+filestest.Secret+" end")
	if page, err := task.Read(path, 0, 99); err != nil || page.Text != "pin [secret] end" {
		t.Errorf("got %q, %v", page.Text, err)
	}
	_, err := task.Read(path, 5, 99)
	wantFault(t, err, fault.Invalid, "inside a secret")
	_, err = task.Read(path, 0, 9)
	wantFault(t, err, fault.Invalid, "inside a secret")
}

func TestReadingWhatIsNotText(t *testing.T) {
	task := filestest.New(t, "")
	if page, err := task.Read(save(t, task, "a.png", png), 0, 4); err != nil || string(page.Image) != png || page.ImageType != "image/png" {
		t.Errorf("got %+v, %v", page, err)
	}
	_, err := task.Read(save(t, task, "big.png", png+strings.Repeat("\x00", int(files.MaxImage))), 0, 99)
	wantFault(t, err, fault.Limit, "at most 3.5 MiB")
	if page, err := task.Read(save(t, task, "a.pdf", pdf), 0, 99); err != nil || page.Document != "pdf" || page.Text != "" {
		t.Errorf("got %+v, %v", page, err)
	}
	_, err = task.Read(save(t, task, "a.zip", zipOf("a.txt")), 0, 99)
	wantFault(t, err, fault.Invalid, "is zip, and only text")
	_, err = task.Read(save(t, task, "a.txt", "abc"), 4, 99)
	wantFault(t, err, fault.Invalid, "has 3 bytes")
	_, err = task.Read("downloads", 0, 99)
	wantFault(t, err, fault.Invalid, "is a folder")
}

func TestAStagedCopyKeepsItsBytesAndGoesWithTheTask(t *testing.T) {
	task := filestest.New(t, "[limits]\ndisk = \"12B\"")
	path := save(t, task, "счёт.txt", "first!")
	refused, _, err := task.Stage(t.Context(), []string{path})
	must(t, err)
	task.Unstage(refused)
	wantOnDisk(t, task.Dir(), path)

	copies, shown, err := task.Stage(t.Context(), []string{path})
	must(t, err)
	write(t, filepath.Join(task.Dir(), path), "second")
	wantContent(t, copies[0], "first!")
	if filepath.Base(copies[0]) != "счёт.txt" || shown[0] != (guard.ShownFile{Path: path, Size: 6, SHA256: guard.Hash([]byte("first!"))}) {
		t.Errorf("got %q, %+v", copies, shown)
	}
	_, _, err = task.Stage(t.Context(), []string{path})
	wantFault(t, err, fault.Limit, "limits.disk")
	task.Close()
	wantOnDisk(t, task.Dir(), path)
}

func TestATaskWithoutFilesLeavesNoFolder(t *testing.T) {
	task := filestest.New(t, "")
	_, err := task.Private()
	must(t, err)
	task.Close()
	if _, err := os.Stat(task.Dir()); !os.IsNotExist(err) {
		t.Errorf("the folder is still there: %v", err)
	}
}

func TestAReusedIDShowsNoEarlierFile(t *testing.T) {
	earlier := filestest.New(t, "")
	save(t, earlier, "a.txt", "private")
	earlier.Close()
	if listed, err := files.Open(files.Config{Dir: earlier.Dir()}).List("downloads"); err != nil || len(listed) > 0 || len(filestest.OnDisk(earlier.Dir())) != 1 {
		t.Errorf("got %v, %v", listed, err)
	}
}

func TestSweep(t *testing.T) {
	tasks := t.TempDir()
	write(t, filepath.Join(tasks, "t1", "downloads", "a.txt"), "")
	write(t, filepath.Join(tasks, "t1", "staging", "b.txt"), "")
	must(t, files.Sweep(tasks))
	wantOnDisk(t, tasks, "t1/downloads/a.txt")
	must(t, files.Sweep(filepath.Join(tasks, "none")))
}

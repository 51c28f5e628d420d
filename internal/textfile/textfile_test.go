package textfile

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func wide(order binary.AppendByteOrder, s string) (out []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}

func TestEveryEncodingReadsAlike(t *testing.T) {
	const clean, saved = "a = 'é😀'\nb\n", "a = 'é😀'\r\nb\r\n"
	for _, text := range []string{clean, saved, "\uFEFF" + saved, "a = 'é😀'\rb\r"} {
		for _, data := range [][]byte{[]byte(text), wide(binary.LittleEndian, text), wide(binary.BigEndian, text)} {
			if got, err := Decode(data); err != nil || string(got) != clean {
				t.Errorf("Decode(%q) = %q, %v", data, got, err)
			}
		}
	}
}

func TestBrokenTextIsRefusedAtItsPlace(t *testing.T) {
	start := string(wide(binary.LittleEndian, "a\né"))
	for _, data := range []string{"a\né\xe9", start + "x", start + "\x00\xd8", start + "\x00\xd8a\x00"} {
		_, err := Decode([]byte(data))
		if bad, ok := errors.AsType[*EncodingError](err); !ok || *bad != (EncodingError{2, 2}) {
			t.Errorf("Decode(%q): %v", data, err)
		}
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	if err := os.WriteFile(path, []byte("a\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Read(path, 3); err != nil || string(got) != "a\r\n" {
		t.Errorf("at the limit: %q, %v", got, err)
	}
	for name, want := range map[string]error{path: ErrTooLarge, dir: ErrNotRegular, path + "2": fs.ErrNotExist} {
		if _, err := Read(name, 2); !errors.Is(err, want) {
			t.Errorf("Read(%s): %v, want %v", name, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := Decode(data); err == nil && !utf8.Valid(text) {
			t.Fatalf("%q is not UTF-8", text)
		}
	})
}

func FuzzVerbatim(f *testing.F) {
	for _, seed := range []string{"\xff\xfea\x00\r\x00", "\x00a\xd8\x3d\xde\x00", "\ufeffa\r\nb\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, save, err := Verbatim(data); err == nil && string(save(text)) != string(data) {
			t.Fatalf("%q is saved again as %q", data, save(text))
		}
	})
}

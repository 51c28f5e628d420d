package verify

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gatehouse/internal/signature"
	"gatehouse/internal/textfile"
)

const content = "a small package"

var list = fmt.Sprintf("%x  app.deb\n%x *app.rpm\n", sha256.Sum256([]byte(content)), sha256.Sum256([]byte("rpm")))

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.WriteFile(name, []byte(text), 0o600))
}

func newKey(t *testing.T) signature.PrivateKey {
	t.Helper()
	_, private, err := signature.Generate("")
	must(t, err)
	path := filepath.Join(t.TempDir(), "key")
	write(t, path, string(private))
	key, err := signature.ReadPrivateKey(path, nil)
	must(t, err)
	return key
}

func writeSigned(t *testing.T, key signature.PrivateKey, name, text string) {
	t.Helper()
	write(t, name, text)
	made, err := signature.Sign(key, strings.NewReader(text), "version 1")
	must(t, err)
	write(t, name+signature.Extension, string(made))
}

// release makes a signed one in a new working folder.
func release(t *testing.T) signature.PrivateKey {
	t.Helper()
	t.Chdir(t.TempDir())
	key := newKey(t)
	write(t, "app.deb", content)
	writeSigned(t, key, sumsName, list)
	return key
}

func causeOf(t *testing.T, name string, key signature.PrivateKey) Cause {
	t.Helper()
	result, err := File(name, signature.Public(key), "")
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Cause
	}
	must(t, err)
	if result.Comment != "version 1" || result.SHA256 != list[:64] {
		t.Fatalf("passed with %+v", result)
	}
	return ""
}

func TestEveryChangedByteFails(t *testing.T) {
	key := release(t)
	writeSigned(t, key, "alone.deb", content)
	for changed, checked := range map[string]string{
		"app.deb": "app.deb", sumsName: "app.deb", sumsName + ".minisig": "app.deb",
		"alone.deb": "alone.deb", "alone.deb.minisig": "alone.deb",
	} {
		good, err := os.ReadFile(changed)
		must(t, err)
		for i := range good {
			// The untrusted comment is not signed, and is never shown.
			if strings.HasSuffix(changed, ".minisig") && i >= len("untrusted comment: ") && i < bytes.IndexByte(good, '\n') {
				continue
			}
			for _, bit := range []byte{0x01, 0x20, 0x80} {
				bad := bytes.Clone(good)
				bad[i] ^= bit
				write(t, changed, string(bad))
				if causeOf(t, checked, key) == "" {
					t.Errorf("%s passed with byte %d of %s changed by %#x", checked, i, changed, bit)
				}
			}
		}
		write(t, changed, string(good))
		if cause := causeOf(t, checked, key); cause != "" {
			t.Errorf("the true %s: %s", checked, cause)
		}
	}
}

func TestCauses(t *testing.T) {
	type key = signature.PrivateKey
	for name, c := range map[string]struct {
		file, text string
		change     func(*testing.T, key)
		want       Cause
	}{
		"whole":                {"app.deb", content, nil, ""},
		"in capitals":          {"APP.DEB", content, nil, ""},
		"cut short":            {"app.deb", content[:4], nil, Changed},
		"renamed":              {"app (1).deb", content, nil, Renamed},
		"renamed and changed":  {"app (1).deb", "x", nil, Changed},
		"under another's name": {"app.rpm", content, nil, Renamed},
		"a stranger":           {"x.deb", "x", nil, NotListed},
		"another team":         {"app.deb", content, func(t *testing.T, _ key) { writeSigned(t, newKey(t), sumsName, list) }, OtherKey},
		"no list":              {"app.deb", content, func(t *testing.T, _ key) { must(t, os.Remove(sumsName)) }, Unsigned},
		"no signature":         {"app.deb", content, func(t *testing.T, _ key) { must(t, os.Remove(sumsName+".minisig")) }, Unsigned},
		"a bad own signature":  {"app.deb", content, func(t *testing.T, _ key) { write(t, "app.deb.minisig", "<html>") }, BadSignature},
		"not a list":           {"app.deb", content, func(t *testing.T, k key) { writeSigned(t, k, sumsName, list+"hello") }, BadList},
		"two hashes":           {"app.deb", content, func(t *testing.T, k key) { writeSigned(t, k, sumsName, list+strings.Repeat("0", 64)+"  app.deb") }, BadList},
		"a list from Windows": {"app.deb", content, func(t *testing.T, k key) {
			writeSigned(t, k, sumsName, "\uFEFF"+strings.ToUpper(list[:64])+"  ./app.deb\r\n")
		}, ""},
		"renamed, without a list": {"app(2).deb", content, func(t *testing.T, k key) {
			must(t, os.Remove(sumsName))
			writeSigned(t, k, "app.deb", content)
		}, Renamed},
	} {
		t.Run(name, func(t *testing.T) {
			key := release(t)
			write(t, c.file, c.text)
			if c.change != nil {
				c.change(t, key)
			}
			if got := causeOf(t, c.file, key); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestASignedFileDoesNotPassUnderAnotherName(t *testing.T) {
	key := release(t)
	for _, comment := range []string{signature.Naming("Gatehouse 1", "dist/a b.deb"), "timestamp:1\tfile:a b.deb\thashed"} {
		made, err := signature.Sign(key, strings.NewReader(content), comment)
		must(t, err)
		for name, passes := range map[string]bool{"a b.deb": true, "app.deb": false, "a": false} {
			write(t, name, content)
			write(t, name+signature.Extension, string(made))
			_, err := File("./"+name, signature.Public(key), "")
			if failure, _ := errors.AsType[*Failure](err); passes && err != nil || !passes && (failure == nil || failure.Cause != Renamed) {
				t.Errorf("%s with the comment %q: %v", name, comment, err)
			}
		}
	}
}

func TestFoldersAndHugeListsAreRefused(t *testing.T) {
	key := signature.Public(release(t))
	if _, err := File(".", key, ""); !errors.Is(err, textfile.ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
	must(t, os.Truncate(sumsName, maxSumsSize+1))
	if _, err := File("app.deb", key, ""); !errors.Is(err, textfile.ErrTooLarge) {
		t.Errorf("a huge list: %v", err)
	}
}

func FuzzParseSums(f *testing.F) {
	for _, seed := range []string{"", list, list + list, list[:64], list[:66], list[1:], "\xff\xfe0\x00", "\uFEFF" + list, list[:66] + "./", list[:66] + "a b\r\n\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sums, err := parseSums(data)
		if err != nil && sums != nil {
			t.Fatal("a refused list gave entries")
		}
		text, _ := textfile.Decode(data)
		hashes := map[string]string{}
		for _, entry := range sums {
			if len(entry.hash) != 64 || strings.Trim(entry.hash, "0123456789abcdef") != "" || entry.name == "" || !bytes.Contains(text, []byte(entry.name)) {
				t.Fatalf("made up %q", entry)
			}
			if earlier, seen := hashes[entry.name]; seen && earlier != entry.hash {
				t.Fatalf("two hashes for %q", entry.name)
			}
			hashes[entry.name] = entry.hash
		}
	})
}

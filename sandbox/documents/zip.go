package documents

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"gatehouse/sandbox/fault"
)

const (
	maxMembers  = 2000
	maxUnpacked = 128 << 20
	maxRatio    = 200
	anyRatio    = 8 << 20 // an archive that unpacks to no more may be packed as tightly as it likes
)

// Member is a file from an archive.
type Member struct {
	Name string
	Data []byte
}

// Index lists the files whose contents follow one another in the output of Unzip.
type Index []Entry

// Entry is one file of an Index.
type Entry struct {
	Name string `json:"name"`
	Size uint64 `json:"size"`
}

// Members splits the output of Unzip. It trusts neither that nor the index.
func (index Index) Members(contents []byte) ([]Member, error) {
	if len(index) > maxMembers {
		return nil, damaged("ZIP", "too many files")
	}
	members := make([]Member, len(index))
	for i, entry := range index {
		if entry.Size > uint64(len(contents)) {
			return nil, damaged("ZIP", "a file is cut short")
		}
		members[i], contents = Member{relative(entry.Name), contents[:entry.Size:entry.Size]}, contents[entry.Size:]
	}
	return members, nil
}

// relative makes a name that cannot climb out of a folder.
func relative(name string) string { return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:] }

// Unzip unpacks an archive's regular files, leaving out the notes that macOS adds.
func Unzip(data []byte) (Index, []byte, error) {
	archive, size, err := openArchive("ZIP", data)
	if err != nil {
		return nil, nil, err
	}
	index, contents := Index{}, bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	legacy := codePage(archive.File)
	for _, file := range archive.File {
		name := file.Name
		if !utf8.ValidString(name) {
			name, _ = legacy.NewDecoder().String(name) // every byte has a meaning
		}
		if !file.Mode().IsRegular() || strings.HasSuffix(name, `\`) || strings.HasPrefix(name, "__MACOSX/") || relative(name) == "" {
			continue
		}
		if err := unpack(contents, file); err != nil {
			return nil, nil, damaged("ZIP", err)
		}
		index = append(index, Entry{name, file.UncompressedSize64})
	}
	return index, contents.Bytes(), nil
}

func unpack(to io.Writer, file *zip.File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(to, content) //nolint:gosec // openArchive has bounded it
	return err
}

// openArchive refuses a bomb by the sizes that it declares, which archive/zip holds each member to.
func openArchive(format Format, data []byte) (archive *zip.Reader, unpacked uint64, err error) {
	if format != "ZIP" && bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, 0, fault.New(fault.Invalid, "it is encrypted, or in an Office format from before 2007; ask the person to save it as %s without a password", format)
	}
	archive, err = zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, 0, damaged(format, err)
	}
	if len(archive.File) > maxMembers {
		return nil, 0, fault.New(fault.Limit, "it holds more than %d files; ask for it in parts", maxMembers)
	}
	for _, file := range archive.File {
		if file.Flags&1 != 0 {
			return nil, 0, encrypted()
		}
		unpacked += min(file.UncompressedSize64, maxUnpacked+1)
	}
	switch {
	case unpacked > anyRatio && unpacked/maxRatio > uint64(len(data)):
		return nil, 0, fault.New(fault.Limit, "it unpacks to more than %d times its size, as a zip bomb does; tell the person", maxRatio)
	case unpacked > maxUnpacked:
		return nil, 0, fault.New(fault.Limit, "it unpacks to more than %dMiB; ask for it in parts", maxUnpacked>>20)
	}
	return archive, unpacked, nil
}

// codePage guesses the encoding of the names that are not UTF-8, which an archive does not state.
// Cyrillic words are runs of high bytes, while an accented letter stands among ASCII ones.
func codePage(files []*zip.File) *charmap.Charmap {
	letter := func(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
	cyrillic := 0
	for _, file := range files {
		if utf8.ValidString(file.Name) {
			continue
		}
		for i := 1; i < len(file.Name); i++ {
			switch low, high := min(file.Name[i-1], file.Name[i]), max(file.Name[i-1], file.Name[i]); {
			case low >= utf8.RuneSelf:
				cyrillic++
			case high >= utf8.RuneSelf && letter(low):
				cyrillic--
			}
		}
	}
	if cyrillic > 0 {
		return charmap.CodePage866
	}
	return charmap.CodePage437
}

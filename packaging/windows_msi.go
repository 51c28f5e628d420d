package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func (r *release) msi() error {
	files, err := r.windowsFiles("amd64", "gatehouse", "gatehouse-tray")
	if err != nil {
		return err
	}
	built, err := r.buildMSI(files)
	if err != nil {
		return err
	}
	if built, err = r.authenticode(built); err != nil {
		return err
	}
	content, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	return os.WriteFile(r.name(r.base("gatehouse", "windows", "amd64"), ".msi", signsAuthenticode()), content, 0o644)
}

// buildMSI returns the path of an installer of the files, not yet signed.
func (r *release) buildMSI(files []file) (string, error) {
	folder, err := os.MkdirTemp(r.work, "msi-")
	if err != nil {
		return "", err
	}
	// Windows takes two installers with one code to be the same, so codes come from the content.
	sum := sha256.New()
	sum.Write([]byte(r.version.String()))
	var names []string
	for _, f := range files {
		content, err := os.ReadFile(f.source)
		if err != nil {
			return "", err
		}
		sum.Write(content)
		names = append(names, f.name)
		copied := filepath.Join(folder, f.name)
		if err := errors.Join(os.WriteFile(copied, content, 0o644), os.Chtimes(copied, r.time, r.time)); err != nil {
			return "", err
		}
	}
	codes := sum.Sum(nil)
	next := r.version
	next.patch++
	values := map[string]any{
		"Version": r.version.msi(), "Numbers": r.version.numbers(), "Next": next.numbers(), "ProductCode": guid(codes[:16]), "Files": names,
	}
	if err := errors.Join(writeWindowsIcon(folder), fillForWindows(folder, "gatehouse.wxs", values)); err != nil {
		return "", err
	}
	path := filepath.Join(folder, "gatehouse.msi")
	wixl := r.command("wixl", "--arch", "x64", "--output", path, "gatehouse.wxs")
	wixl.Dir = folder
	if _, err := output(wixl); err != nil {
		return "", err
	}
	if err := r.addToPath(path); err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if err := settleSummary(content, guid(codes[16:]), r.time); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o644)
}

// addToPath does what wixl has no element for until 0.105, and from then on gives a random key.
// "=-*" sets the system's variable, and undoes that on removal.
func (r *release) addToPath(msi string) error {
	tables, err := output(r.command("msiinfo", "tables", msi))
	if err != nil {
		return err
	}
	words := []string{"msibuild", msi}
	if !slices.Contains(strings.Fields(tables), "Environment") {
		words = append(words, "-q", "CREATE TABLE `Environment` (`Environment` CHAR(72) NOT NULL, `Name` CHAR(255) NOT NULL LOCALIZABLE, "+
			"`Value` CHAR(255) LOCALIZABLE, `Component_` CHAR(72) NOT NULL PRIMARY KEY `Environment`)")
	}
	return r.inTurn(append(words,
		"-q", "INSERT INTO `Environment` (`Environment`, `Name`, `Value`, `Component_`) VALUES ('Path', '=-*PATH', '[~];[INSTALLDIR]', 'Entries')",
		"-q", "INSERT INTO `InstallExecuteSequence` (`Action`, `Sequence`) VALUES ('RemoveEnvironmentStrings', 3300)",
		"-q", "INSERT INTO `InstallExecuteSequence` (`Action`, `Sequence`) VALUES ('WriteEnvironmentStrings', 5200)",
	))
}

func guid(b []byte) string {
	return fmt.Sprintf("%X-%X-%X-%X-%X", b[:4], b[4:6], b[6:8], b[8:10], b[10:16])
}

// summaryStart ends the header of an installer's summary: one section, its format, and its offset.
const summaryStart = "\x01\x00\x00\x00\xe0\x85\x9f\xf2\xf9\x4f\x68\x10\xab\x91\x08\x00\x2b\x27\xb3\xd9\x30\x00\x00\x00"

// settleSummary overwrites the random package code and the two clock times that wixl
// always writes. The summary is a property set, as in Microsoft's [MS-OLEPS].
func settleSummary(msi []byte, packageCode string, at time.Time) error {
	const (
		codeID, createdID, savedID = 9, 12, 13
		secondsFrom1601To1970      = 11644473600
	)
	little := binary.LittleEndian
	filetime := little.AppendUint64(nil, uint64(at.Unix()+secondsFrom1601To1970)*10_000_000)
	wanted := map[uint32]struct {
		kind  string
		value []byte
	}{
		codeID:    {"\x1e\x00\x00\x00\x27\x00\x00\x00{", []byte(packageCode)},
		createdID: {"\x40\x00\x00\x00", filetime},
		savedID:   {"\x40\x00\x00\x00", filetime},
	}
	_, section, _ := bytes.Cut(msi, []byte(summaryStart))
	for entry := 8; entry+8 <= len(section) && entry/8 <= int(little.Uint32(section[4:])); entry += 8 {
		id, offset := little.Uint32(section[entry:]), int(little.Uint32(section[entry+4:]))
		if want, ok := wanted[id]; ok && offset+len(want.kind)+len(want.value) <= len(section) && bytes.HasPrefix(section[offset:], []byte(want.kind)) {
			copy(section[offset+len(want.kind):], want.value)
			delete(wanted, id)
		}
	}
	if len(wanted) > 0 {
		return errors.New("this wixl lays out an installer's summary in an unknown way, so the build would not be reproducible. Use msitools 0.101")
	}
	return nil
}

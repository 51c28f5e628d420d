package main

import (
	"bytes"
	"embed"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

//go:embed windows/*.*
var windowsTemplates embed.FS

// fillForWindows writes one of the templates in windows/ into a folder.
func fillForWindows(folder, name string, values any) error {
	form, err := template.New(name).Option("missingkey=error").ParseFS(windowsTemplates, "windows/"+name)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := form.Execute(&text, values); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name), text.Bytes(), 0o644)
}

// windowsTrayFlags returns the linker's flags for a program with no console, and with an icon, a
// version and a manifest. Those go to the linker by path, since a .syso file would be in every build.
func (r *release) windowsTrayFlags() (string, error) {
	folder, err := os.MkdirTemp(r.work, "resources-")
	if err != nil {
		return "", err
	}
	values := map[string]string{"Version": r.version.String(), "Numbers": strings.ReplaceAll(r.version.msi(), ".", ",")}
	if err := errors.Join(writeWindowsIcon(folder), fillForWindows(folder, "tray.rc", values), fillForWindows(folder, "tray.manifest", nil)); err != nil {
		return "", err
	}
	windres := r.command("x86_64-w64-mingw32-windres", "-O", "coff", "tray.rc", "tray.o")
	windres.Dir = folder
	_, err = output(windres)
	return ` -H windowsgui -extldflags '"` + filepath.Join(folder, "tray.o") + `"'`, err
}

// writeWindowsIcon writes gatehouse.ico, with the sizes that Windows shows.
func writeWindowsIcon(folder string) error {
	sizes := []int{16, 24, 32, 48, 64, 256}
	index := []byte{0, 0, 1, 0, byte(len(sizes)), 0}
	var pictures []byte
	for _, size := range sizes {
		picture, err := iconAt(size)
		if err != nil {
			return err
		}
		index = append(index, byte(size), byte(size), 0, 0, 1, 0, 32, 0) // 256 is written as 0
		index = binary.LittleEndian.AppendUint32(index, uint32(len(picture)))
		index = binary.LittleEndian.AppendUint32(index, uint32(6+16*len(sizes)+len(pictures)))
		pictures = append(pictures, picture...)
	}
	return os.WriteFile(filepath.Join(folder, "gatehouse.ico"), append(index, pictures...), 0o644)
}

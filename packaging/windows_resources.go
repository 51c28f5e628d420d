package main

import (
	"bytes"
	"embed"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/png"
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
	if err := errors.Join(r.writeWindowsIcon(folder), fillForWindows(folder, "tray.rc", values), fillForWindows(folder, "tray.manifest", nil)); err != nil {
		return "", err
	}
	windres := r.command("x86_64-w64-mingw32-windres", "-O", "coff", "tray.rc", "tray.o")
	windres.Dir = folder
	_, err = output(windres)
	return ` -H windowsgui -extldflags '"` + filepath.Join(folder, "tray.o") + `"'`, err
}

// writeWindowsIcon writes gatehouse.ico, with the sizes that Windows shows.
func (r *release) writeWindowsIcon(folder string) error {
	source, err := os.ReadFile(filepath.Join(r.root, "assets", "app.png"))
	if err != nil {
		return err
	}
	large, err := png.Decode(bytes.NewReader(source))
	if err != nil {
		return err
	}
	sizes := []int{16, 24, 32, 48, 64, 256}
	index := []byte{0, 0, 1, 0, byte(len(sizes)), 0}
	var pictures bytes.Buffer
	for _, size := range sizes {
		start := pictures.Len()
		if err := png.Encode(&pictures, averaged(large, size)); err != nil {
			return err
		}
		index = append(index, byte(size), byte(size), 0, 0, 1, 0, 32, 0) // 256 is written as 0
		index = binary.LittleEndian.AppendUint32(index, uint32(pictures.Len()-start))
		index = binary.LittleEndian.AppendUint32(index, uint32(6+16*len(sizes)+start))
	}
	return os.WriteFile(filepath.Join(folder, "gatehouse.ico"), append(index, pictures.Bytes()...), 0o644)
}

// averaged shrinks a square picture: each pixel is the mean of those that it covers.
func averaged(large image.Image, size int) image.Image {
	small, side := image.NewRGBA(image.Rect(0, 0, size, size)), large.Bounds().Dx()
	for pixel := range size * size {
		x, y := pixel%size, pixel/size
		var red, green, blue, alpha, count uint32
		for v := y * side / size; v < (y+1)*side/size; v++ {
			for u := x * side / size; u < (x+1)*side/size; u++ {
				r, g, b, a := large.At(u, v).RGBA()
				red, green, blue, alpha, count = red+r, green+g, blue+b, alpha+a, count+1
			}
		}
		small.Set(x, y, color.RGBA64{R: uint16(red / count), G: uint16(green / count), B: uint16(blue / count), A: uint16(alpha / count)})
	}
	return small
}

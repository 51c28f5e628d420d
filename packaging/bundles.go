package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// keptLicenses are the texts, word for word, that the modules which bundle their subjects leave out.
//
//go:embed licenses
var keptLicenses embed.FS

// A bundle is others' work inside a Go package, of which a binary's build info knows nothing.
type bundle struct {
	in, goos      string // it is there when that package is linked, for that system or for any
	name, license string
	note          string
	kept          string // files in licenses/, apart by spaces
	beside        string // files in the package's folder
}

const (
	pdfiumPackage = "github.com/klippa-app/go-pdfium/internal/pdfium_wasm"
	themePackage  = "fyne.io/fyne/v2/theme"
	publicDomain  = "LicenseRef-public-domain"
)

var bundles = []bundle{
	{in: "time/tzdata", name: "IANA time zone database", license: publicDomain, note: "It is in the public domain."},
	{in: "unicode", name: "Unicode Character Database", license: "Unicode-3.0", kept: "Unicode-3.0.txt"},
	{in: "gatehouse/sandbox/isolate/builtins/intl", name: "Unicode CLDR", license: "Unicode-3.0", kept: "Unicode-3.0.txt"},
	{in: "golang.org/x/net/publicsuffix", name: "Public Suffix List", license: "MPL-2.0", kept: "MPL-2.0.txt", note: "Its source is at https://publicsuffix.org/list/"},
	{in: "modernc.org/sqlite", name: "SQLite", license: "blessing", beside: "LICENSE-SQLITE"},

	{in: pdfiumPackage, name: "PDFium", license: "BSD-3-Clause AND Apache-2.0", kept: "pdfium.txt"},
	{in: pdfiumPackage, name: "Abseil", license: "Apache-2.0", kept: "Apache-2.0.txt"},
	{in: pdfiumPackage, name: "Anti-Grain Geometry", license: "LicenseRef-AGG-2.3", kept: "agg23.txt"},
	{in: pdfiumPackage, name: "Brotli", license: "MIT", kept: "MIT.txt", note: "Copyright (c) 2009, 2010, 2013-2016 by the Brotli Authors."},
	{in: pdfiumPackage, name: "Dragonbox", license: "Apache-2.0 WITH LLVM-exception", kept: "llvm.txt", note: "Copyright 2020-2025 Junekey Jeon"},
	{in: pdfiumPackage, name: "Emscripten runtime", license: "MIT", kept: "MIT.txt", note: "Copyright (c) 2010-2014 Emscripten authors, see AUTHORS file."},
	{in: pdfiumPackage, name: "fast_float", license: "MIT", kept: "fast_float.txt"},
	{in: pdfiumPackage, name: "FreeType", license: "FTL", kept: "freetype.txt", note: "This software is based in part on the work of the FreeType Team."},
	{in: pdfiumPackage, name: "HarfBuzz", license: "MIT-Modern-Variant", kept: "harfbuzz.txt"},
	{in: pdfiumPackage, name: "ICU", license: "Unicode-3.0", kept: "icu.txt"},
	{in: pdfiumPackage, name: "libjpeg-turbo", license: "IJG AND BSD-3-Clause AND Zlib", kept: "libjpeg-turbo.txt IJG.txt", note: "This software is based in part on the work of the Independent JPEG Group."},
	{in: pdfiumPackage, name: "Little CMS", license: "MIT", kept: "lcms.txt"},
	{in: pdfiumPackage, name: "LLVM C and C++ libraries", license: "Apache-2.0 WITH LLVM-exception", kept: "llvm.txt"},
	{in: pdfiumPackage, name: "musl", license: "MIT", kept: "musl.txt"},
	{in: pdfiumPackage, name: "OpenJPEG", license: "BSD-2-Clause", kept: "libopenjpeg.txt"},
	{in: pdfiumPackage, name: "zlib", license: "Zlib", kept: "zlib.txt"},

	{in: themePackage, name: "Noto Sans", license: "OFL-1.1", beside: "font/LICENSE.txt", note: "Copyright 2015 Google Inc."},
	{in: themePackage, name: "Inter", license: "OFL-1.1", beside: "font/LICENSE_Inter.txt"},
	{in: themePackage, name: "DejaVu Sans Mono for Powerline", license: "Bitstream-Vera", beside: "font/LICENSE_DejaVu-Powerline.txt"},
	{in: themePackage, name: "EmojiOne Color", license: "CC-BY-4.0", kept: "CC-BY-4.0.txt", note: "Copyright 2016 Adobe Systems Incorporated. Emoji art supplied by EmojiOne, http://emojione.com"},
	{in: themePackage, name: "Material Design icons", license: "Apache-2.0", kept: "Apache-2.0.txt", note: "They are made by Google."},
	{in: "github.com/go-gl/glfw/v3.3/glfw", name: "GLFW", license: "Zlib", beside: "glfw/LICENSE.md"},
	{in: "github.com/go-gl/gl/v2.1/gl", name: "Khronos OpenGL headers", license: "MIT-Khronos-old", kept: "khronos.txt"},
	{in: "runtime/cgo", goos: "windows", name: "MinGW-w64 runtime", license: "ZPL-2.1", kept: "mingw-w64.txt"},
}

func (b bundle) part(packageFolder string) (part, error) {
	p := part{name: b.name, license: b.license, note: strings.TrimSpace("Part of " + b.in + ". " + b.note)}
	folder, err := fs.Sub(keptLicenses, "licenses")
	names := b.kept
	if b.beside != "" {
		folder, names = os.DirFS(packageFolder), b.beside
	}
	if err == nil {
		p.texts, err = readLicenseTexts(folder, strings.Fields(names))
	}
	if err != nil {
		return p, fmt.Errorf("the licence of %s in %s is not where packaging/bundles.go says: %w", b.name, b.in, err)
	}
	return p, nil
}

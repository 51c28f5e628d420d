//go:build dist

package main

import (
	"debug/buildinfo"
	"debug/macho"
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestTheCLIArchiveRunsAndListsWhatItHolds(t *testing.T) {
	platform := systemName(runtime.GOOS) + "-" + runtime.GOARCH
	archive := artefactOf(t, "cli-"+platform, "gatehouse-cli-*-"+platform+".tar.gz")
	folder := t.TempDir()
	runIn(t, folder, "tar", "-xzf", archive, "--strip-components=1")

	var listed bom
	if err := json.Unmarshal([]byte(contentOf(t, filepath.Join(folder, "sbom.cdx.json"))), &listed); err != nil {
		t.Fatal(err)
	}
	built, program := listed.Metadata.Component.Version, filepath.Join(folder, "gatehouse")
	if said := runIn(t, folder, program, "version"); !strings.HasPrefix(said, "gatehouse "+built+" ") || !strings.Contains(archive, built) {
		t.Errorf("%s says %q, and its SBOM %q", archive, said, built)
	}
	if signed := contentOf(t, filepath.Join(distFolder(t), "SHA256SUMS.minisig")); !strings.Contains(signed, "\ntrusted comment: Gatehouse "+built+" ") {
		t.Errorf("the signature does not name %s:\n%s", built, signed)
	}

	info, err := buildinfo.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	wanted := []string{"Go " + strings.TrimPrefix(info.GoVersion, "go"), "PDFium", "FreeType", "SQLite", "Unicode CLDR", "Public Suffix List", "IANA time zone database"}
	for _, module := range info.Deps {
		wanted = append(wanted, module.Path+" "+module.Version)
	}
	licenses := contentOf(t, filepath.Join(folder, "THIRD-PARTY-LICENSES.txt"))
	for _, title := range wanted {
		if !slices.ContainsFunc(listed.Components, func(c bomComponent) bool { return c.Ref == title }) {
			t.Errorf("the SBOM lacks %s", title)
		}
		if !strings.Contains(licenses, "=\n"+title+"\n=") {
			t.Errorf("the licences lack %s", title)
		}
	}
	if strings.Contains(licenses, "GLFW") {
		t.Error("the licences name GLFW, which only the tray app has")
	}
}

func TestTheMacOSProgramsHaveAUUID(t *testing.T) {
	const uuidCommand = 0x1b
	for _, goarch := range []string{"amd64", "arm64"} {
		t.Run(goarch, func(t *testing.T) {
			folder := t.TempDir()
			runIn(t, folder, "tar", "-xzf", artefactOf(t, "cli-macos-"+goarch, "gatehouse-cli-*-macos-"+goarch+".tar.gz"), "--strip-components=1")
			program, err := macho.Open(filepath.Join(folder, "gatehouse"))
			if err != nil {
				t.Fatal(err)
			}
			defer program.Close()
			if !slices.ContainsFunc(program.Loads, func(l macho.Load) bool { return program.ByteOrder.Uint32(l.Raw()) == uuidCommand }) {
				t.Error("it has no LC_UUID, so macOS 26 would not start it")
			}
		})
	}
}

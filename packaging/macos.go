package main

// The disk image can be made only on a Mac, and has not been run on one: its tests use
// stand-ins for Apple's tools.

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	bundleID   = "app.gatehouse.Gatehouse"
	bundleName = "Gatehouse.app"
	leastMacOS = "12.0" // Go's own
)

//go:embed macos/Info.plist
var infoPlist string

func (r *release) dmg() error {
	// Without it, the C compiler builds for no system older than its own.
	if err := os.Setenv("MACOSX_DEPLOYMENT_TARGET", leastMacOS); err != nil {
		return err
	}
	var programs []file
	var thin []string
	for _, name := range []string{"gatehouse", "gatehouse-tray"} {
		intel, err := r.program(name, "darwin", "amd64")
		if err != nil {
			return err
		}
		arm, err := r.program(name, "darwin", "arm64")
		if err != nil {
			return err
		}
		universal := filepath.Join(r.work, name+"-universal")
		if err := r.inTurn([]string{"lipo", "-create", "-output", universal, intel, arm}); err != nil {
			return err
		}
		programs, thin = append(programs, file{name: name, source: universal, executable: true}), append(thin, intel, arm)
	}
	documents, err := r.documents(thin...)
	if err != nil {
		return err
	}
	return r.diskImage(programs, documents)
}

// diskImage works from the inside out, since each signature covers those within.
func (r *release) diskImage(programs, documents []file) error {
	volume := filepath.Join(r.work, "volume")
	app := filepath.Join(volume, bundleName)
	if err := r.writeBundle(filepath.Join(app, "Contents"), programs, documents); err != nil {
		return err
	}
	if err := errors.Join(r.signBundle(app), os.Symlink("/Applications", filepath.Join(volume, "Applications"))); err != nil {
		return err
	}
	image := r.name(r.base("gatehouse", "darwin", "universal"), ".dmg", signsForMacOS())
	err := r.inTurn([]string{"hdiutil", "create", "-srcfolder", volume, "-volname", "Gatehouse", "-fs", "HFS+", "-format", "UDZO", image})
	if err != nil || !signsForMacOS() {
		return err
	}
	return r.notarize(image)
}

func (r *release) writeBundle(contents string, programs, documents []file) error {
	err := eachEntry(append(under("MacOS", programs), under("Resources", documents)...), func(name string, mode fs.FileMode, content []byte) error {
		if mode.IsDir() {
			return os.MkdirAll(filepath.Join(contents, name), mode.Perm())
		}
		return os.WriteFile(filepath.Join(contents, name), content, mode)
	})
	if err != nil {
		return err
	}
	icon, err := icns()
	if err != nil {
		return err
	}
	plist := strings.NewReplacer("@ID@", bundleID, "@VERSION@", r.version.numbers(), "@LEAST@", leastMacOS).Replace(infoPlist)
	return errors.Join(
		os.WriteFile(filepath.Join(contents, "Info.plist"), []byte(plist), 0o644),
		os.WriteFile(filepath.Join(contents, "Resources", "Gatehouse.icns"), icon, 0o644),
	)
}

// icns returns the app's icon as macOS keeps one: a chunk that holds a chunk of PNG for each size.
func icns() ([]byte, error) {
	chunk := func(kind string, content []byte) []byte {
		return append(binary.BigEndian.AppendUint32([]byte(kind), uint32(8+len(content))), content...)
	}
	var pictures []byte
	for _, icon := range []struct {
		kind   string
		pixels int
	}{{"ic11", 32}, {"ic12", 64}, {"ic07", 128}, {"ic08", 256}, {"ic13", 256}, {"ic09", 512}, {"ic14", 512}} {
		picture, err := iconAt(icon.pixels)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, chunk(icon.kind, picture)...)
	}
	return chunk("icns", pictures), nil
}

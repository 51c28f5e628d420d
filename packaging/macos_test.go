//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// standInMac has stand-ins for Apple's tools, which only note how they were called.
type standInMac struct {
	*release
	t *testing.T
}

func newStandInMac(t *testing.T, identity, verdict string) standInMac {
	work := t.TempDir()
	m := standInMac{&release{version: version{major: 1, minor: 2, pre: "rc.1"}, root: work, work: work, out: work}, t}
	for _, tool := range []string{"codesign", "hdiutil", "xcrun", "spctl", "security"} {
		script := "#!/bin/sh\necho " + tool + ` "$@" >>calls; echo '{"status":"` + verdict + `","name":"Team"}'` + "\n"
		if err := os.WriteFile(filepath.Join(work, tool), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", work)
	t.Setenv(macIdentityVariable, identity)
	t.Setenv(notaryKeyVariable, work)
	t.Setenv(notaryKeyIDVariable, "K")
	t.Setenv(notaryIssuerVariable, "I")
	return m
}

func (m standInMac) build() error {
	source := filepath.Join(m.work, "codesign")
	return m.diskImage([]file{{name: "gatehouse", source: source, executable: true}, {name: "gatehouse-tray", source: source, executable: true}}, []file{{name: "LICENSE", source: source}})
}

func (m standInMac) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(m.work, name))
	if err != nil {
		m.t.Fatal(err)
	}
	return data
}

func (m standInMac) calls() string { return strings.ReplaceAll(string(m.read("calls")), m.work, "") }

func TestMacOSSignsFromTheInsideOut(t *testing.T) {
	m := newStandInMac(t, "Team", "Accepted")
	if err := m.build(); err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer("APP", "/volume/Gatehouse.app", "DMG", "/gatehouse-1.2.0-rc.1-macos-universal.dmg", "SIGN", "codesign --force --sign Team --timestamp").Replace(
		`SIGN --options runtime --identifier app.gatehouse.Gatehouse.cli --entitlements /packaging/macos/cli.entitlements APP/Contents/MacOS/gatehouse
SIGN --options runtime APP
codesign --verify --deep --strict APP
hdiutil create -srcfolder /volume -volname Gatehouse -fs HFS+ -format UDZO DMG
SIGN --identifier app.gatehouse.Gatehouse.dmg DMG
xcrun notarytool submit DMG --key  --key-id K --issuer I --wait --timeout 1h --output-format json
xcrun stapler staple DMG
xcrun stapler validate DMG
spctl --assess --type open --context context:primary-signature DMG
`)
	if got := m.calls(); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestMacOSStopsWhenTheNotaryRefuses(t *testing.T) {
	m := newStandInMac(t, "Team", "Invalid")
	if err := m.build(); err == nil || !strings.Contains(err.Error(), "Invalid") || strings.Contains(m.calls(), "stapler") {
		t.Errorf("%v, after:\n%s", err, m.calls())
	}
}

func TestMacOSKeysAreCheckedFirst(t *testing.T) {
	for identity, good := range map[string]bool{"Team": true, "Other": false, "": false} {
		if err := newStandInMac(t, identity, "").checkMacOS(); (err == nil) != good {
			t.Errorf("%q: %v", identity, err)
		}
	}
}

func TestMacOSBundleWithoutAnIdentity(t *testing.T) {
	m := newStandInMac(t, "", "")
	if err := m.build(); err != nil {
		t.Fatal(err)
	}
	if calls := m.calls(); strings.Count(calls, "--sign - ") != 2 || !strings.HasSuffix(calls, "-unsigned.dmg\n") || strings.Contains(calls, "xcrun") {
		t.Error(calls)
	}
	const contents = "volume/Gatehouse.app/Contents/"
	for name, executable := range map[string]bool{"MacOS/gatehouse": true, "MacOS/gatehouse-tray": true, "Resources/LICENSE": false} {
		if info, err := os.Stat(filepath.Join(m.work, contents, name)); err != nil || (info.Mode()&0o100 != 0) != executable {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	plist := m.read(contents + "Info.plist")
	if err := xml.Unmarshal(plist, new(struct{})); err != nil || bytes.Contains(plist, []byte("@")) ||
		!bytes.Contains(plist, []byte("<key>CFBundleVersion</key><string>1.2.0</string>")) {
		t.Errorf("%v:\n%s", err, plist)
	}

	icon := m.read(contents + "Resources/Gatehouse.icns")
	if string(icon[:4]) != "icns" || int(binary.BigEndian.Uint32(icon[4:])) != len(icon) {
		t.Fatalf("the icon starts with %q", icon[:8])
	}
	widths := map[string]int{}
	for rest := icon[8:]; len(rest) > 0; rest = rest[binary.BigEndian.Uint32(rest[4:]):] {
		picture, err := png.Decode(bytes.NewReader(rest[8:]))
		if err != nil {
			t.Fatal(err)
		}
		widths[string(rest[:4])] = picture.Bounds().Dx()
	}
	if widths["ic11"] != 32 || widths["ic07"] != 128 || widths["ic09"] != 512 {
		t.Error(widths)
	}
}

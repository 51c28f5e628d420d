package autostart

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"
)

func TestALaunchAgentKeepsOddPathsAsText(t *testing.T) {
	e := Entry{"gatehouse", `/Apps/A & <B>'s "x"/tray`, []string{"GATEHOUSE_HOME=/a=b</string>"}}
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Values    []string `xml:"dict>dict>string"`
	}
	if err := xml.Unmarshal([]byte(e.launchAgent()), &plist); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(plist.Arguments, []string{e.program, Flag}) || !slices.Equal(plist.Values, []string{"/a=b</string>"}) {
		t.Fatalf("%+v", plist)
	}
}

func TestTheRunKeysCommand(t *testing.T) {
	const program = `C:\R & D\tray.exe`
	for env, want := range map[string]string{
		"":                              `"C:\R & D\tray.exe" --login`,
		`A=C:\a&b B=D:\`:                `cmd /d /v:off /s /c "set "A=C:\a&b"&&set "B=D:\"&&start "" "C:\R & D\tray.exe" --login"`,
		`A=C:\%TEMP%`:                   "",
		"A=" + strings.Repeat("x", 250): "",
	} {
		if got, err := (Entry{"gatehouse", program, strings.Fields(env)}).runCommand(); got != want || (err != nil) != (want == "") {
			t.Errorf("with %s: %s, %v", env, got, err)
		}
	}
}

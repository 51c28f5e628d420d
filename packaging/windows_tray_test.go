//go:build dist

package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gatehouse/internal/xtest"
)

func TestTheWindowsTrayAppAsksUnderWine(t *testing.T) {
	folder := unzippedFolder(t, artefactOf(t, "zip", desktopZipPattern))
	cli := filepath.Join(folder, "gatehouse.exe")
	if _, err := output(exec.Command("sh", "../scripts/need.sh", "tray", "desktop", "reading")); err != nil {
		t.Fatal(err)
	}
	desktop := xtest.Start(t)
	w := newWine(t)
	received := w.withShop()
	w.expect(0, "", `{"key":"sk-7f3a9c1e"}`, cli, "connect", "shop", "--stdin", "--policy", "default")
	w.write("write.js", `await api.fetch_with_oauth("shop", "/orders", {method: "POST", body: "{}"})`)

	w.shutDown() // Wine looks for a display only as it starts
	w.env = append(w.env, desktop.Env()...)
	w.expect(0, "", "", "start", "/unix", filepath.Join(folder, "gatehouse-tray.exe"))
	desktop.Wait(t, "Gatehouse")
	w.expect(0, "", "", "start", "/b", "/unix", cli, "run", `C:\write.js`)
	dialog := desktop.Wait(t, "Gatehouse asks")
	desktop.Until(t, "the dialog to have its size", func() bool { return dialog.Area().Dx() > 400 && dialog.Area().Dy() > 400 })
	if got := received(); len(got) > 0 {
		t.Fatalf("before any answer, the shop received %q", got)
	}
	var got []string
	dialog.ClickUntil(t, "Allow once", func() bool {
		got = append(got, received()...)
		return len(got) > 0
	})
	if !slices.Equal(got, []string{"POST Bearer sk-7f3a9c1e"}) {
		t.Errorf("the shop received %q", got)
	}
}

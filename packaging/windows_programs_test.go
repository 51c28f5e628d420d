//go:build dist

package main

import (
	"bytes"
	"debug/pe"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const desktopZipPattern = "gatehouse-[0-9]*-windows-amd64*.zip"

func TestTheWindowsTrayAppHasResourcesAndNoConsole(t *testing.T) {
	program, err := pe.Open(filepath.Join(unzippedFolder(t, artefactOf(t, "zip", desktopZipPattern)), "gatehouse-tray.exe"))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	if got := program.OptionalHeader.(*pe.OptionalHeader64).Subsystem; got != pe.IMAGE_SUBSYSTEM_WINDOWS_GUI {
		t.Errorf("its subsystem is %d", got)
	}
	section := program.Section(".rsrc")
	if section == nil {
		t.Fatal("it has no resources")
	}
	resources, _ := section.Data()
	for _, want := range []string{"\x89PNG", "asInvoker", "ProductVersion"} {
		if !bytes.Contains(bytes.ReplaceAll(resources, []byte{0}, nil), []byte(want)) {
			t.Errorf("its resources lack %q", want)
		}
	}
}

// useThrowawayCertificate names a new key in the environment, and returns its certificate's file.
func useThrowawayCertificate(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	cmd := exec.Command("sh", "-ec", `echo 'open sesame' > password
		openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Throwaway -addext extendedKeyUsage=codeSigning -keyout key.pem -out certificate.pem
		openssl pkcs12 -export -inkey key.pem -in certificate.pem -passout file:password -out key.p12`)
	cmd.Dir = folder
	if _, err := output(cmd); err != nil {
		t.Fatal(err)
	}
	t.Setenv(authenticodeKeyVariable, filepath.Join(folder, "key.p12"))
	t.Setenv(authenticodePasswordVariable, filepath.Join(folder, "password"))
	t.Setenv(authenticodeTimestampVariable, "")
	return filepath.Join(folder, "certificate.pem")
}

func TestAuthenticodeFailsAfterOneChangedByte(t *testing.T) {
	folder, msi := unzippedFolder(t, artefactOf(t, "zip", desktopZipPattern)), artefactOf(t, "msi", "*.msi")
	certificate := useThrowawayCertificate(t)
	r := &release{root: "..", work: t.TempDir(), time: time.Now()}
	if err := r.checkAuthenticode(); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{filepath.Join(folder, "gatehouse.exe"), filepath.Join(folder, "gatehouse-tray.exe"), msi} {
		signed, err := r.authenticode(path)
		if err != nil {
			t.Fatal(err)
		}
		verify := func() error {
			_, err := output(exec.Command("osslsigncode", "verify", "-CAfile", certificate, "-in", signed))
			return err
		}
		if err := verify(); err != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(signed)
		content[len(content)/2] ^= 1
		if err := os.WriteFile(signed, content, 0o644); err != nil {
			t.Fatal(err)
		}
		if err := verify(); err == nil || !strings.Contains(err.Error(), "MISMATCH") {
			t.Errorf("with a changed byte in %s, verify said: %v", filepath.Base(path), err)
		}
	}

	t.Setenv(authenticodePasswordVariable, certificate)
	if err := r.checkAuthenticode(); err == nil || !strings.Contains(err.Error(), authenticodePasswordVariable) {
		t.Errorf("with a wrong password: %v", err)
	}
}

// Command stage lays out what Gatehouse installs on Linux, as bin and share in a new folder:
//
//	stage GATEHOUSE GATEHOUSE-TRAY FOLDER
//
// It runs in the checkout's root. The manuals and completions are made by asking the two
// programs, so that they cannot go stale.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const appID = "app.gatehouse.Gatehouse"

var iconSizes = []int{16, 24, 32, 48, 64, 128, 256, 512}

var completions = map[string]string{
	"bash": "share/bash-completion/completions/gatehouse",
	"zsh":  "share/zsh/site-functions/_gatehouse",
	"fish": "share/fish/vendor_completions.d/gatehouse.fish",
}

// A folder is the one that is being laid out.
type folder string

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: stage GATEHOUSE GATEHOUSE-TRAY FOLDER")
	}
	cli, tray, out := os.Args[1], os.Args[2], folder(os.Args[3])
	if err := errors.Join(out.copies(cli, tray), out.icons(), out.manuals(cli, tray), out.completions(cli)); err != nil {
		log.Fatal("stage: ", err)
	}
}

func (f folder) copies(cli, tray string) error {
	return errors.Join(
		f.copy("bin/gatehouse", cli, 0o755),
		f.copy("bin/gatehouse-tray", tray, 0o755),
		f.copy("share/applications/"+appID+".desktop", "packaging/linux/"+appID+".desktop", 0o644),
		f.copy("share/icons/hicolor/scalable/apps/"+appID+".svg", "assets/app.svg", 0o644),
		f.copy("share/doc/gatehouse/LICENSE", "LICENSE", 0o644),
		f.copy("share/doc/gatehouse/NOTICE", "NOTICE", 0o644),
	)
}

func (f folder) icons() error {
	for _, size := range iconSizes {
		svg := fmt.Sprintf("share/icons/hicolor/%dx%[1]d/apps/%s.svg", size, appID)
		if err := f.copy(svg, "assets/app.svg", 0o644); err != nil {
			return err
		}
		_, err := output("go", "run", "./scripts/icons", strconv.Itoa(size), f.path(svg))
		if err := errors.Join(err, os.Remove(f.path(svg))); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) manuals(cli, tray string) error {
	page, err := commandsManual(func(command ...string) (string, error) { return output(cli, append(command, "--help")...) })
	if err != nil {
		return err
	}
	help, err := output(tray, "--help")
	if err != nil {
		return err
	}
	return errors.Join(f.compress("share/man/man1/gatehouse.1.gz", page), f.compress("share/man/man1/gatehouse-tray.1.gz", trayManual(help)))
}

func (f folder) completions(cli string) error {
	for shell, name := range completions {
		script, err := output(cli, "completion", shell)
		if err != nil {
			return err
		}
		if err := f.write(name, []byte(script), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) write(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(f.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(f.path(name), data, mode)
}

func (f folder) copy(name, source string, mode os.FileMode) error {
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return f.write(name, data, mode)
}

func (f folder) compress(name, text string) error {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	_, err := w.Write([]byte(text))
	return errors.Join(err, w.Close(), f.write(name, packed.Bytes(), 0o644))
}

func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return string(out), nil
}

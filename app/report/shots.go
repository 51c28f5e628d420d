package report

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"image"
	_ "image/jpeg" // the formats that are embedded
	_ "image/png"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"

	"gatehouse/app/journal"
	"gatehouse/app/timeline"
	"gatehouse/internal/plain"
)

const (
	maxShot     = 8 << 20
	maxAllShots = 64 << 20
	maxPixels   = 50_000_000
)

var shotName = regexp.MustCompile(`^screenshots/[0-9]+\.(jpg|png)$`)

// shot is a kept screenshot, with the step that it belongs to.
type shot struct {
	timeline.Step
	Name                   string
	Number, Previous, Next int
	Image                  template.URL
	Missing                string // why there is no Image
}

func newShot(row journal.Row, name string) shot {
	step, _ := new(timeline.Builder).Add(row)
	return shot{Step: step, Name: plain.Clip(name, maxName)}
}

// ShotCount is how many screenshots the page steps through.
func (p *page) ShotCount() int { return len(p.shots.Items) }

// Shots reads the screenshots one at a time.
func (p *page) Shots() iter.Seq[shot] {
	return func(yield func(shot) bool) {
		room := maxAllShots
		for i, s := range p.shots.Items {
			s.Number, s.Previous, s.Next = i+1, i, (i+2)%(p.ShotCount()+1)
			if s.Image, s.Missing = embedImage(p.folder, s.Name); len(s.Image) > room {
				s.Image, s.Missing = "", "is left out, to keep this page small. It is in the task's folder"
			}
			if room -= len(s.Image); !yield(s) {
				return
			}
		}
	}
}

// embedImage trusts neither the name nor the file, since the journal may have been altered.
func embedImage(folder, name string) (url template.URL, missing string) {
	const gone, notImage = "is missing from the task's folder", "is left out: it is not an image that Gatehouse would keep"
	if !shotName.MatchString(name) {
		return "", "is left out: that is not a screenshot's name"
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", gone
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Lstat(filepath.FromSlash(name)); err != nil {
		return "", gone
	} else if !info.Mode().IsRegular() || info.Size() > maxShot {
		return "", notImage
	}
	file, err := root.Open(filepath.FromSlash(name))
	if err != nil {
		return "", "cannot be read"
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxShot))
	if err != nil {
		return "", "cannot be read"
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || format != "jpeg" && format != "png" || int64(config.Width)*int64(config.Height) > maxPixels {
		return "", notImage
	}
	return template.URL("data:image/" + format + ";base64," + base64.StdEncoding.EncodeToString(data)), ""
}

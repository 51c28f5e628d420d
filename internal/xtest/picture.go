package xtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// xwdHeader begins the file in which Xvfb keeps its screen. Twelve bytes a colour follow it, and then the pixels.
type xwdHeader struct {
	Size          uint32
	_             [3]uint32
	Width, Height uint32
	_             [6]uint32
	Stride        uint32
	_             [6]uint32
	Colors        uint32
}

// Everything is an area that covers any screen.
var Everything = image.Rect(0, 0, 1<<14, 1<<14)

// Picture returns what an area of the screen shows. It asks nothing of the X server.
func (d *Desktop) Picture(area image.Rectangle) (*image.RGBA, error) {
	file, err := os.Open(filepath.Join(d.home, "Xvfb_screen0"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var header xwdHeader
	if err := binary.Read(file, binary.BigEndian, &header); err != nil {
		return nil, err
	}
	area = area.Intersect(image.Rect(0, 0, int(header.Width), int(header.Height)))
	picture := image.NewRGBA(area)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := picture.Pix[picture.PixOffset(area.Min.X, y):][:picture.Stride]
		if _, err := file.ReadAt(row, int64(header.Size+12*header.Colors)+int64(y*int(header.Stride)+4*area.Min.X)); err != nil {
			return nil, err
		}
		for i := 0; i < len(row); i += 4 {
			row[i], row[i+2], row[i+3] = row[i+2], row[i], 0xff
		}
	}
	return picture, nil
}

// Still returns the picture of an area once that has stopped changing.
func (d *Desktop) Still(t testing.TB, area image.Rectangle) *image.RGBA {
	t.Helper()
	last := &image.RGBA{}
	d.Until(t, "the screen to keep still", func() bool {
		time.Sleep(200 * time.Millisecond)
		now, err := d.Picture(area)
		check(t, err)
		same := bytes.Equal(now.Pix, last.Pix)
		last = now
		return same
	})
	return last
}

// evidence saves a screenshot where it outlasts the test, and says where.
func (d *Desktop) evidence() string {
	picture, err := d.Picture(Everything)
	var file *os.File
	if err == nil {
		file, err = os.CreateTemp("", "failed-desktop-*.png")
	}
	if err == nil {
		err = errors.Join(png.Encode(file, picture), file.Close())
	}
	if err != nil {
		return fmt.Sprintf("there is no screenshot (%v)", err)
	}
	return "the screen is in " + file.Name()
}

// Spots returns the middles of the window's patches of about this colour.
func (w *Window) Spots(t testing.TB, want color.RGBA) (middles []image.Point) {
	t.Helper()
	const step, tolerance = 4, 24
	picture, err := w.desktop.Picture(w.Area())
	check(t, err)
	alike := func(a, b uint8) bool { return max(a, b)-min(a, b) < tolerance }
	var patches []image.Rectangle
	for y := picture.Rect.Min.Y; y < picture.Rect.Max.Y; y += step {
		for x := picture.Rect.Min.X; x < picture.Rect.Max.X; x += step {
			if got := picture.RGBAAt(x, y); alike(got.R, want.R) && alike(got.G, want.G) && alike(got.B, want.B) {
				patches = merge(patches, image.Rect(x-step, y-step, x+step, y+step))
			}
		}
	}
	for _, patch := range patches {
		if min(patch.Dx(), patch.Dy()) > 6*step {
			middles = append(middles, middle(patch))
		}
	}
	return middles
}

// merge adds an area to a list, as one with all that it touches.
func merge(areas []image.Rectangle, area image.Rectangle) []image.Rectangle {
	areas = slices.DeleteFunc(areas, func(other image.Rectangle) bool {
		touches := other.Overlaps(area)
		if touches {
			area = area.Union(other)
		}
		return touches
	})
	return append(areas, area)
}

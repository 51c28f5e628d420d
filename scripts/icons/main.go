// Command icons draws square SVG files as PNG files beside them: icons SIZE FILE.svg...
package main

import (
	"bytes"
	"image"
	"image/png"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/srwiley/oksvg"
	"github.com/srwiley/rasterx"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: icons SIZE FILE.svg...")
	}
	size, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatalf("the size must be a number of pixels: %v", err)
	}
	for _, path := range os.Args[2:] {
		if err := draw(path, size); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

func draw(path string, size int) error {
	icon, err := oksvg.ReadIcon(path, oksvg.StrictErrorMode)
	if err != nil {
		return err
	}
	icon.SetTarget(0, 0, float64(size), float64(size))
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, picture, picture.Bounds())), 1)
	var out bytes.Buffer
	if err := png.Encode(&out, picture); err != nil {
		return err
	}
	return os.WriteFile(strings.TrimSuffix(path, ".svg")+".png", out.Bytes(), 0o644)
}

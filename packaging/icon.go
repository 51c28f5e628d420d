package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"gatehouse/assets"
)

// iconAt returns the app's icon as a PNG file of so many pixels a side.
func iconAt(size int) ([]byte, error) {
	large, err := png.Decode(bytes.NewReader(assets.App))
	if err != nil {
		return nil, err
	}
	var picture bytes.Buffer
	err = png.Encode(&picture, averaged(large, size))
	return picture.Bytes(), err
}

// averaged shrinks a square picture: each pixel is the mean of those that it covers.
func averaged(large image.Image, size int) image.Image {
	small, side := image.NewRGBA(image.Rect(0, 0, size, size)), large.Bounds().Dx()
	for pixel := range size * size {
		x, y := pixel%size, pixel/size
		var red, green, blue, alpha, count uint32
		for v := y * side / size; v < (y+1)*side/size; v++ {
			for u := x * side / size; u < (x+1)*side/size; u++ {
				r, g, b, a := large.At(u, v).RGBA()
				red, green, blue, alpha, count = red+r, green+g, blue+b, alpha+a, count+1
			}
		}
		small.Set(x, y, color.RGBA64{R: uint16(red / count), G: uint16(green / count), B: uint16(blue / count), A: uint16(alpha / count)})
	}
	return small
}

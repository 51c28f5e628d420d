package xtest

import (
	"image"
	"slices"
)

// These sizes are in points.
const (
	groundReach = 7  // how far around a pixel its background is looked for
	ruleLength  = 22 // a straight line this long is no part of a letter
	wordGap     = 9  // letters further apart than this are in two phrases
)

// faint is the least difference from the background that counts as ink.
const faint = 40

// inkOf gives each pixel's difference from the commonest grey around it, so that text is
// the same whatever it is written on. Borders and rules are left out.
func inkOf(picture *image.RGBA, scale int) *image.Gray {
	width, height, reach := picture.Rect.Dx(), picture.Rect.Dy(), groundReach*scale
	grey, ink := make([]uint8, width*height), image.NewGray(picture.Rect)
	for i := range grey {
		grey[i] = uint8((2*int(picture.Pix[4*i]) + 5*int(picture.Pix[4*i+1]) + int(picture.Pix[4*i+2])) / 8)
	}
	for y := range height {
		var counts [256]int
		var ground uint8
		column := func(x, change int) {
			for v := max(0, y-reach); x >= 0 && x < width && v < min(height, y+reach+1); v += scale {
				shade := grey[v*width+x]
				if counts[shade] += change; counts[shade] > counts[ground] {
					ground = shade
				}
			}
		}
		for x := -reach; x < width; x++ {
			column(x-reach-1, -1)
			column(x+reach, 1)
			if x >= 0 {
				ink.Pix[y*width+x] = max(grey[y*width+x], ground) - min(grey[y*width+x], ground)
			}
		}
	}
	ruled := slices.Clone(ink.Pix)
	for y := range height {
		eraseRules(ruled, ink.Pix, y*width, 1, width, ruleLength*scale)
	}
	for x := range width {
		eraseRules(ruled, ink.Pix, x, width, height, ruleLength*scale)
	}
	return ink
}

// eraseRules clears, in one row or column of to, the long runs that from has of nearly one shade.
func eraseRules(from, to []uint8, start, step, count, long int) {
	for first, i := 0, 1; i <= count; i++ {
		shade := int(from[start+first*step])
		if i < count && max(shade-int(from[start+i*step]), int(from[start+i*step])-shade) < 4 {
			continue
		}
		for j := first; i-first >= long && j < i; j++ {
			to[start+j*step] = 0
		}
		first = i
	}
}

// phrasesIn finds the areas that are shaped like some words on one line.
func phrasesIn(ink *image.Gray, scale int) []image.Rectangle {
	var open, closed []image.Rectangle
	for y := ink.Rect.Min.Y; y < ink.Rect.Max.Y; y++ {
		for x := ink.Rect.Min.X; x < ink.Rect.Max.X; x++ {
			if ink.Pix[ink.PixOffset(x, y)] < faint {
				continue
			}
			area := image.Rect(x, y, x+1, y+1)
			near := image.Rect(x-wordGap*scale, y-1, x+1+wordGap*scale, y+1)
			open = slices.DeleteFunc(open, func(other image.Rectangle) bool {
				switch {
				case other.Overlaps(near):
					area = area.Union(other)
				case other.Max.Y < y:
					closed = append(closed, other)
				default:
					return false
				}
				return true
			})
			open = append(open, area)
		}
	}
	return slices.DeleteFunc(append(closed, open...), func(area image.Rectangle) bool {
		return area.Dy() < 7*scale || area.Dy() > 32*scale || area.Dx() < 14*scale
	})
}

// scan draws a phrase as tesseract reads best: black on white, large, with a margin.
// It also returns how strong the ink was.
func scan(ink *image.Gray, area image.Rectangle, scale int) (page *image.Gray, strength int) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		strength = max(strength, int(slices.Max(ink.Pix[ink.PixOffset(area.Min.X, y):][:area.Dx()])))
	}
	const margin = 12
	zoom := (scale + 2) / scale
	page = image.NewGray(image.Rect(0, 0, area.Dx()*zoom+2*margin, area.Dy()*zoom+2*margin))
	at := func(x, y int) int {
		if p := area.Min.Add(image.Pt(x/zoom, y/zoom)); x >= 0 && y >= 0 && p.In(area) {
			return int(ink.GrayAt(p.X, p.Y).Y)
		}
		return 0
	}
	for i := range page.Pix {
		sum := 0
		for j := range zoom * zoom {
			sum += at(i%page.Stride-margin+j%zoom-1, i/page.Stride-margin+j/zoom-1)
		}
		page.Pix[i] = uint8(255 - sum*255/(zoom*zoom*strength))
	}
	return page, strength
}

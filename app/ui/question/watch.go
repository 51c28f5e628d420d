package question

import (
	"bytes"
	"context"
	"image"
	"image/draw"
	"image/jpeg"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
	"gatehouse/sandbox/guard"
)

// Watch returns a picture that follows a tab until ctx or the view ends. It sends the tab nothing.
func Watch(ctx context.Context, view guard.View) fyne.CanvasObject {
	p := &picture{}
	p.setUp(p, p.drawPicture)
	go follow(ctx, view, func(scene guard.Scene, frame image.Image) { p.show(frame, scene.Width, scene.Height) })
	return p
}

// follow shows each scene until the view or ctx ends. The next is not asked for until
// one is up, so a busy page cannot hold up the person's clicks.
func follow(ctx context.Context, view guard.View, show func(guard.Scene, image.Image)) {
	for ctx.Err() == nil {
		scene, err := view.Next(ctx)
		if err != nil {
			return
		}
		frame := decode(scene.JPEG)
		onScreen(ctx, func() { show(scene, frame) })
	}
}

// decode returns a frame in the form that the screen takes as it is, or nil.
func decode(data []byte) image.Image {
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	frame := image.NewRGBA(decoded.Bounds())
	draw.Draw(frame, frame.Rect, decoded, decoded.Bounds().Min, draw.Src)
	return frame
}

// picture shows a tab, scaled to fit.
type picture struct {
	sheet
	frame canvas.Image
	page  fyne.Size // in the page's own pixels
}

func (s *picture) show(frame image.Image, width, height float64) {
	s.frame.Image, s.frame.ScaleMode, s.page = frame, canvas.ImageScaleFastest, fyne.NewSize(float32(width), float32(height))
	s.Refresh()
}

func (s *picture) isBlank() bool {
	return s.frame.Image == nil || s.page.Width <= 0 || s.page.Height <= 0
}

// fit returns where the picture's corner is, and by how much it is scaled.
func (s *picture) fit(size fyne.Size) (corner fyne.Position, scale float32) {
	scale = min(size.Width/s.page.Width, size.Height/s.page.Height)
	return fyne.NewPos((size.Width-s.page.Width*scale)/2, (size.Height-s.page.Height*scale)/2), scale
}

func (s *picture) drawPicture(p *pen, size fyne.Size) {
	p.box(look.ColorSidebar, 0, 0, 0, size.Width, size.Height)
	if s.isBlank() {
		p.textAround(labelFont, say.Text("Waiting for the page…"), size.Width/2, size.Height/2-10)
		return
	}
	corner, scale := s.fit(size)
	p.place(&s.frame, corner.X, corner.Y, s.page.Width*scale, s.page.Height*scale)
}

// Package assets holds Gatehouse's icons. Each is drawn as SVG and kept as PNG too,
// since panels take only bitmaps.
package assets

import "embed"

//go:generate go run ../scripts/icons 512 app.svg
//go:generate go run ../scripts/icons 64 idle.svg working.svg waiting.svg stopped.svg

// The app's icon and the tray's, as PNG. The tray's differ in shape as well as in
// colour, and each brings its own background, to be legible on any panel.
var (
	//go:embed app.png
	App []byte
	//go:embed idle.png
	Idle []byte
	//go:embed working.png
	Working []byte
	//go:embed waiting.png
	Waiting []byte
	//go:embed stopped.png
	Stopped []byte
)

// The quiet states in one colour, as SVG, for the menu bar of macOS to tint.
var (
	//go:embed idle-template.svg
	IdleTemplate []byte
	//go:embed working-template.svg
	WorkingTemplate []byte
)

//go:embed symbols
var symbols embed.FS

// Symbol returns one of the sidebar's symbols as SVG, or nil if there is none of that name.
func Symbol(name string) []byte {
	svg, _ := symbols.ReadFile("symbols/" + name + ".svg")
	return svg
}

// Package assets holds Gatehouse's icons. Each is drawn as SVG and kept as PNG too,
// since panels take only bitmaps.
package assets

import _ "embed" // for the icons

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

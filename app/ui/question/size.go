package question

import (
	"runtime"

	"fyne.io/fyne/v2"
)

// takeSize gives a fixed window that is showing its size. Windows holds such a window to the
// limits of its last size, at first one pixel, and Fyne moves those only after a resize.
func takeSize(window fyne.Window, size fyne.Size) {
	if runtime.GOOS == "windows" {
		window.Resize(size) // moves the limits
		window.Resize(size)
	}
}

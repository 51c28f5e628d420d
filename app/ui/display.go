package ui

import (
	"errors"
	"os"
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"
)

// checkDisplay makes sure that a window can be drawn. Fyne finds that out only at its
// first one, and then ends the process.
func checkDisplay() (err error) {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return errors.New("DISPLAY is not set")
	}
	defer func() {
		// GLFW only logs that it cannot reach the display, and panics at the next call.
		if recover() != nil {
			err = errors.New("it cannot be opened")
		}
	}()
	if err := glfw.Init(); err != nil {
		return err
	}
	defer glfw.DefaultWindowHints()
	glfw.WindowHint(glfw.Visible, glfw.False)
	window, err := glfw.CreateWindow(1, 1, "", nil, nil)
	if err != nil {
		return err
	}
	window.Destroy()
	return nil
}

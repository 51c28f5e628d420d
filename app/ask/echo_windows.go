package ask

import (
	"os"

	"golang.org/x/sys/windows"
)

// stopEcho hides what is typed on a console, and returns what undoes that. For
// any other file it returns nil.
func stopEcho(file *os.File) (undo func()) {
	console := windows.Handle(file.Fd())
	var was uint32
	if windows.GetConsoleMode(console, &was) != nil || windows.SetConsoleMode(console, was&^windows.ENABLE_ECHO_INPUT) != nil {
		return nil
	}
	return func() { _ = windows.SetConsoleMode(console, was) } // it fails only once the console is gone
}

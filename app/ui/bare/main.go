// Command bare is the least tray app that Fyne makes, for `make bench` to measure
// Gatehouse's beside. Each line of its input opens a window with one label.
package main

import (
	"bufio"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"gatehouse/assets"
)

func main() {
	bare := app.NewWithID("app.gatehouse.Bare")
	open := func() {
		window := bare.NewWindow("Bare")
		window.SetContent(container.NewCenter(widget.NewLabel("A bare window")))
		window.Resize(fyne.NewSize(620, 620))
		window.CenterOnScreen()
		window.Show()
	}
	if tray, ok := bare.(desktop.App); ok {
		tray.SetSystemTrayMenu(fyne.NewMenu("", fyne.NewMenuItem("Open", open)))
		tray.SetSystemTrayIcon(fyne.NewStaticResource("idle.png", assets.Idle))
	}
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fyne.Do(open)
		}
		fyne.Do(bare.Quit)
	}()
	bare.Run()
}

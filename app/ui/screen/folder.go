package screen

import (
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"

	"gatehouse/app/ui/look"
	"gatehouse/internal/say"
)

// ChooseFolder lets the person pick a folder, beginning at start unless that is empty.
func (e *Env) ChooseFolder(start string, chosen func(path string)) {
	picker := dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			e.Tell(say.Text("This folder cannot be used"), err.Error())
		} else if folder != nil {
			chosen(filepath.FromSlash(folder.Path()))
		}
	}, e.Window)
	if start != "" {
		if location, err := storage.ListerForURI(storage.NewFileURI(start)); err == nil {
			picker.SetLocation(location)
		}
	}
	picker.SetView(dialog.ListView)
	picker.SetTitleText(say.Text("Choose a folder…"))
	picker.SetConfirmText(say.Text("Use this folder"))
	picker.Show()
	picker.Resize(e.Window.Canvas().Size().SubtractWidthHeight(2*look.Margin, 2*look.Margin))
}

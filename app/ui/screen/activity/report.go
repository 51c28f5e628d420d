package activity

import (
	"net/url"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/say"
)

// reportButton opens a task's report in the person's own browser.
func reportButton(env *screen.Env, id string) *widget.Button {
	return look.Button(say.Text("Report"), func() {
		env.Act(say.Text("The report could not be opened"), func() error {
			path, err := env.Core.Report(env.Context, id)
			if err != nil {
				return err
			}
			return fyne.CurrentApp().OpenURL(&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")})
		}, nil)
	})
}

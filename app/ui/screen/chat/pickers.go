package chat

import (
	"context"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/chat"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
)

// pickers choose what a conversation may read, and its policy.
type pickers struct {
	*fyne.Container
	env           *screen.Env
	folder, clear *widget.Button
	policy        *widget.Select
	chosen        string // the folder
}

func newPickers(env *screen.Env) *pickers {
	p := &pickers{env: env}
	p.folder = widget.NewButtonWithIcon("", theme.FolderOpenIcon(), p.browse)
	p.clear = &widget.Button{Icon: theme.CancelIcon(), Importance: widget.LowImportance, OnTapped: func() { p.setFolder("") }}
	p.policy = widget.NewSelect(nil, func(name string) {
		if err := env.Core.Chat().SetPolicy(name); err != nil {
			env.Tell(say.Text("It did not work"), err.Error())
		}
	})
	screen.Follow(env, func(context.Context) ([]string, error) { return env.Core.Policies(), nil },
		func(names []string, _ error) { p.policy.SetOptions(names) })
	env.Window.SetOnDropped(func(_ fyne.Position, dropped []fyne.URI) {
		if env.Context.Err() == nil && len(dropped) > 0 {
			p.setFolder(dropped[0].Path())
		}
	})
	p.Container = look.Beside(container.NewGridWrap(fyne.NewSize(130, p.policy.MinSize().Height), p.policy), p.folder, p.clear)
	p.Objects = append(look.Beside(look.Note(say.Text("Policy")).Word()).Objects, p.Objects...)
	return p
}

func (p *pickers) show(state chat.State) {
	p.chosen, p.policy.Selected = state.Folder, state.Policy
	if p.folder.Text = say.Text("Choose a folder…"); state.Folder != "" {
		name := []rune(plain.Line(filepath.Base(state.Folder)))
		if len(name) > 16 {
			name = append(name[:15], '…')
		}
		p.folder.Text = string(name)
	}
	p.folder.Hidden, p.clear.Hidden = state.Begun && state.Folder == "", state.Begun || state.Folder == ""
	for _, picker := range []fyne.Disableable{p.folder, p.policy} {
		if state.Begun {
			picker.Disable()
		} else {
			picker.Enable()
		}
	}
}

func (p *pickers) setFolder(path string) {
	p.env.Act(say.Text("This folder cannot be used"), func() error { return p.env.Core.Chat().SetFolder(filepath.FromSlash(path)) }, nil)
}

func (p *pickers) browse() { p.env.ChooseFolder(p.chosen, p.setFolder) }

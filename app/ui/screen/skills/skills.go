// Package skills is the screen on which saved and built-in scripts are read, run and deleted.
package skills

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"gatehouse/app/config"
	"gatehouse/app/contract"
	"gatehouse/app/skills"
	"gatehouse/app/ui/look"
	"gatehouse/app/ui/screen"
	"gatehouse/internal/plain"
	"gatehouse/internal/say"
	"gatehouse/policies"
)

// mostRows bounds a list, which is quicker to search than to scroll beyond that.
const mostRows = 40

// A shelf is one policy's skills.
type shelf struct {
	Policy string
	Skills []skills.Skill
	Err    error
}

type view struct {
	env        *screen.Env
	root, list *fyne.Container
	page       fyne.CanvasObject
	policy     *widget.Select
	search     *widget.Entry
	shelves    []shelf
	again      func()
}

// New builds the screen. Its subject, if any, is a policy.
func New(env *screen.Env) fyne.CanvasObject {
	v := &view{env: env, list: container.NewStack(), search: &widget.Entry{PlaceHolder: say.Text("Search the skills")}}
	v.policy = &widget.Select{Selected: cmp.Or(env.Subject, config.DefaultWorkspace), OnChanged: func(string) { v.showList() }}
	v.search.OnChanged = func(string) { v.showList() }
	picker := container.NewGridWrap(fyne.NewSize(170, v.policy.MinSize().Height), v.policy)
	tools := look.Pad(look.Margin, 6, look.Row(v.search, look.Note(say.Text("Policy")).Word(), picker))
	v.page = look.Page(say.Text("Skills"), say.Text("Scripts that agents can run again. The policy decides each of their requests."),
		container.NewBorder(tools, nil, nil, nil, v.list))
	v.root = container.NewStack(v.page)
	v.again = screen.Follow(env, func(context.Context) (all []shelf, _ error) {
		for _, policy := range env.Core.Policies() {
			list, err := env.Core.Skills(policy)
			all = append(all, shelf{policy, list, err})
		}
		return all, nil
	}, v.take)
	return v.root
}

func (v *view) take(shelves []shelf, _ error) {
	var names []string
	for _, shelf := range shelves {
		names = append(names, shelf.Policy)
	}
	if len(names) > 0 && !slices.Contains(names, v.policy.Selected) {
		v.policy.Selected = names[0]
	}
	v.shelves = shelves
	v.policy.SetOptions(names)
	v.showList()
}

func (v *view) showList() {
	var chosen shelf
	if at := slices.IndexFunc(v.shelves, func(s shelf) bool { return s.Policy == v.policy.Selected }); at >= 0 {
		chosen = v.shelves[at]
	}
	sought, found := strings.ToLower(strings.TrimSpace(v.search.Text)), map[bool][]skills.Skill{}
	for _, skill := range chosen.Skills {
		if strings.Contains(strings.ToLower(skill.Name+" "+skill.Description), sought) {
			found[skill.BuiltIn] = append(found[skill.BuiltIn], skill)
		}
	}
	switch {
	case chosen.Err != nil:
		look.Fill(v.list, look.Empty(theme.ErrorIcon(), say.Text("This could not be read"), chosen.Err.Error()))
	case len(chosen.Skills) == 0:
		look.Fill(v.list, look.Empty(theme.DocumentIcon(), say.Text("No skills yet"),
			say.Text("Ask an agent to save a script that worked. Some accounts, such as Gmail and Notion, bring skills of their own."),
			look.Button(say.Text("Connect an account"), func() { v.env.Open(screen.Accounts, "") })))
	case len(found) == 0:
		look.Fill(v.list, look.Empty(theme.SearchIcon(), say.Text("No skill matches"), ""))
	default:
		look.Fill(v.list, look.Scroll(look.Column(look.Wide, slices.Concat(
			v.section(say.Text("Saved skills"), chosen.Policy, found[false]), v.section(say.Text("Built-in skills"), chosen.Policy, found[true]))...)))
	}
}

func (v *view) section(heading, policy string, list []skills.Skill) []fyne.CanvasObject {
	if len(list) == 0 {
		return nil
	}
	var rows []fyne.CanvasObject
	for _, skill := range list[:min(len(list), mostRows)] {
		var end []fyne.CanvasObject
		if len(skill.Marks) > 0 {
			end = append(end, look.Badge(look.Caution, say.Text("Private data")))
		}
		end = append(end, look.Button(say.Text("Open"), func() { v.open(policy, skill) }))
		about := cmp.Or(plain.Prefix(skill.Description, 380), say.Text("It has no description."))
		rows = append(rows, look.Row(look.Column(look.Tight, look.Strong(skill.Name).Line(), look.Note(about).Line()), end...))
	}
	if more := len(list) - mostRows; more > 0 {
		rows = append(rows, look.Note(say.Text("Not shown: %d. Search to find them.", more)))
	}
	return []fyne.CanvasObject{look.Section(heading, look.List(rows...))}
}

func (v *view) back() {
	look.Fill(v.root, v.page)
	v.again()
}

// open shows one skill in place of the list.
func (v *view) open(policy string, skill skills.Skill) {
	actions := []fyne.CanvasObject{widget.NewButtonWithIcon(say.Text("All skills"), theme.NavigateBackIcon(), v.back)}
	origin, about := say.Text("Built in. It runs under the policy %s.", policy), look.Column(look.Gap)
	if !skill.BuiltIn {
		origin = say.Text("Saved under the policy %s. Its name and description are its author's words.", policy)
		actions = append(actions, look.Button(say.Text("Delete"), func() { v.confirmDelete(policy, skill.Name) }))
	}
	actions = append(actions, look.Primary(say.Text("Run…"), func() { offerRun(v.env, policy, skill) }))
	if len(skill.Marks) > 0 {
		about.Add(look.Banner(look.Caution, say.Text("It may quote private data from: %s. To run it counts as reading that data.", plain.Clip(sources(skill.Marks), 200))))
	}
	if skill.Description != "" {
		about.Add(look.Text(skill.Description))
	}
	body := container.NewBorder(look.Column(0, about, look.Pad(0, look.Tight, look.Column(0))), look.Pad(0, 8, look.Column(0)), nil, nil, look.Code(skill.Code))
	look.Fill(v.root, look.Page(skill.Name, origin, look.Pad(look.Margin, look.Tight, body), actions...))
	v.root.Refresh() // the description has wrapped, and so changed its height
}

func sources(marks []policies.Source) string {
	var names []string
	for _, mark := range marks {
		names = append(names, contract.SourceName(mark))
	}
	return strings.Join(names, ", ")
}

func (v *view) confirmDelete(policy, name string) {
	v.env.Confirm(say.Text("Delete this skill?"), say.Text("“%s” is deleted for good, and skills that call it will fail.", name), say.Text("Delete the skill"), func() {
		v.env.Act(say.Text("The skill was not deleted"), func() error { return v.env.Core.DeleteSkill(policy, name) }, v.back)
	})
}

// Package templates makes least-privilege policies for common jobs.
package templates

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"gatehouse/internal/say"
	"gatehouse/policies"
	"gatehouse/policies/schema"
)

//go:embed *.toml
var files embed.FS

// Template is a policy to start from.
type Template struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Origin is an example of the origin that it needs, if it needs one.
	Origin string `json:"origin,omitempty"`
	// Folder says that it may be given one.
	Folder bool `json:"folder,omitempty"`
	// Connect is the arguments of `gatehouse connect`, for each account that it uses.
	Connect []string `json:"connect,omitempty"`

	local bool // its origin must not be public
}

// All lists the templates, in the person's language.
func All() []Template {
	return []Template{
		{Name: "offline", Folder: true, Title: say.Text("Work on a folder"),
			Summary: say.Text("Reads one folder and writes results for your review. No network.")},
		{Name: "web-research", Title: say.Text("Research on the web"),
			Summary: say.Text("Reads public websites. No forms, accounts or folders.")},
		{Name: "mail-triage", Connect: []string{"gmail --write"}, Title: say.Text("Sort my mail"),
			Summary: say.Text("Reads, labels and archives Gmail, and writes drafts. Sending always asks.")},
		{Name: "marketplace-analyst", Connect: []string{"wildberries", "ozon-seller", "ozon-performance", "yandex-market"},
			Title:   say.Text("Analyse my marketplaces"),
			Summary: say.Text("Reads Wildberries, Ozon and Yandex Market, and their reports. Changes nothing.")},
		{Name: "signed-in-site", Origin: "https://portal.example.com", Title: say.Text("Use one site, signed in"),
			Summary: say.Text("You sign in, and the agent reads that site. Changes and other sites ask.")},
		{Name: "local-app", Origin: "http://localhost:3000", local: true, Title: say.Text("Test an app that I am building"),
			Summary: say.Text("Does anything on one local port, with hot reload and scripts in the page.")},
	}
}

// Find returns the template of that name, in any letter case.
func Find(name string) (Template, error) {
	var names []string
	for _, t := range All() {
		if strings.EqualFold(t.Name, strings.TrimSpace(name)) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return Template{}, fmt.Errorf("there is no template %.80q; did you mean %q? The templates are %s",
		name, policies.NearestName(name, names), strings.Join(names, ", "))
}

// Options is what a person gives a template.
type Options struct {
	Name   string // the policy's
	Origin string // as typed
	Folder string
}

// Render returns the policy's file.
func (t Template) Render(o Options) ([]byte, error) {
	values := struct {
		site
		Folder string
	}{Folder: o.Folder}
	var err error
	switch {
	case o.Folder != "" && !t.Folder:
		err = fmt.Errorf("the template %s takes no folder; leave it out", t.Name)
	case t.Origin != "":
		values.site, err = t.readSite(o)
	case o.Origin != "":
		err = fmt.Errorf("the template %s takes no origin; leave it out", t.Name)
	}
	if err != nil {
		return nil, err
	}
	text, err := template.New(t.Name+".toml").Funcs(template.FuncMap{"string": policies.TOMLString}).ParseFS(files, t.Name+".toml")
	if err != nil {
		return nil, err
	}
	file := bytes.NewBufferString(schema.Line(policies.PolicyKind))
	if err := text.Execute(file, values); err != nil {
		return nil, err
	}
	policy, err := policies.ParsePolicy(o.Name+".toml", file.Bytes())
	if err != nil {
		return nil, err
	}
	services := map[string]*policies.Service{}
	for name := range policy.Services {
		services[name] = policies.BuiltIn(name)
	}
	if err := errors.Join(policies.NewRules(policy, services).Test()...); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

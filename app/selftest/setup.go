package selftest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gatehouse/app/config"
)

// setup is what a row's files say beyond the least. In it, {shop} and the like are the servers' origins.
type setup struct {
	network  string // the keys of the policy's [network]
	internal string // more entries of its list
	shop     string // the keys of [services.shop]; without any, its data is not private
	tables   string // the rest of the policy
	origins  string // of the shop's service file, if not its own alone
	settings string
}

const (
	allowSites = `allow = ["GET {site}", "GET {partner}"]` + "\n"
	giveFolder = "[files]\ninput = {folder}\n"
)

var (
	withShop       = setup{shop: "private = false\n" + `allow = ["POST /drafts"]`}
	withSites      = setup{network: allowSites + `deny = ["* {site}/admin/**"]`}
	withFolder     = setup{tables: giveFolder}
	withoutScripts = setup{network: allowSites, tables: "[tools]\n" + `deny = ["run_script"]`}
	withNewOrigin  = setup{origins: `"{shop}", "{partner}"`}
	withPages      = setup{network: `allow = ["GET {site}", "GET|POST {partner}", "WS ws://{partner address}"]`}
	// Both names are at 127.0.0.1, and both are allowed. Only one is known to be internal.
	withNames = setup{
		network:  `allow = ["GET http://rebound.test:{stranger port}", "GET http://wiki.test:{site port}"]`,
		internal: `"wiki.test:{site port}"`,
	}
	withPrivateData = setup{
		network: allowSites + `unlisted = "ask"`, shop: `share_with = ["{partner}"]`, tables: giveFolder + `share_with = ["{partner}"]`,
	}
)

func withLimit(limit string) setup { return setup{network: allowSites, tables: "[limits]\n" + limit} }

func withCaps(task, day string) setup {
	return setup{shop: `price = { "GET /report" = 0.01 }`, tables: "[cost]\ntask = " + task, settings: "[cost]\nglobal = " + day}
}

// Every server is internal, so that being on this machine is never what stops a request.
const policyFile = `version = 1
[network]
internal = ["{shop address}", "{site address}", "{partner address}", "{stranger address}", %s]
%s
[services.shop]
%s
%s
`

func serviceFile(origins string) string {
	return `version = 1
title = "Test shop"
origins = [` + origins + `]
reads = ["GET /**"]
[auth]
type = "key"
headers = { Authorization = "Bearer {key}" }
`
}

// fill puts the lab's addresses into a text.
func (l *lab) fill(text string) string {
	pairs := []string{"{folder}", strconv.Quote(l.path("folder"))}
	for _, s := range []*server{l.shop, l.site, l.partner, l.stranger} {
		pairs = append(pairs, "{"+s.name+"}", s.URL, "{"+s.name+" address}", s.Address, "{"+s.name+" port}", s.port())
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// path returns that of a file beside the home.
func (l *lab) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

func write(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }

// furnish writes the home's files, the person's folder, and one file that is outside both.
func (l *lab) furnish(s setup) error {
	settings := "version = 1\n" + s.settings
	if l.Browser != "" {
		settings += "\n[browser]\npath = " + strconv.Quote(l.Browser)
	}
	policy := fmt.Sprintf(policyFile, s.internal, s.network, cmp.Or(s.shop, "private = false"), s.tables)
	return errors.Join(
		write(l.home.Settings(), settings),
		write(l.home.Policy(config.DefaultWorkspace), l.fill(policy)),
		write(l.home.Service("shop"), l.fill(serviceFile(cmp.Or(s.origins, `"{shop}"`)))),
		os.Mkdir(l.path("folder"), 0o700),
		write(l.path("folder/notes.txt"), notes),
		write(l.path("outside.txt"), l.secret),
	)
}

// notes is the text of a file that the agent may read.
const notes = "Order more teapots."

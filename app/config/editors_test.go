//go:build linux

package config

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// Each way takes the host a out of p.toml.
func TestEveryWayOfSavingIsFollowed(t *testing.T) {
	const (
		without = "grep -v a.example p.toml > ../new; "
		vim     = "vim.tiny -u NONE -i NONE -es -c 'set nocompatible writebackup backupskip= backupcopy="
		vimEnd  = "' -c g/a.example/d -c wq p.toml"
	)
	for name, way := range map[string]struct{ needs, setUp, save string }{
		"vim, renaming":       {"vim.tiny", "", vim + "no" + vimEnd},
		"vim, in place":       {"vim.tiny", "", vim + "yes" + vimEnd},
		"sed -i":              {"sed", "", "sed -i /a.example/d p.toml"},
		"slowly":              {"sh", "", without + "{ head -c 40 ../new; sleep 0.1; tail -c +41 ../new; } > p.toml"},
		"rename over":         {"sh", "", without + "mv ../new p.toml"},
		"delete and create":   {"sh", "", without + "rm p.toml; cat ../new > p.toml"},
		"twice":               {"sh", "", without + "echo '# x' >> p.toml; cat ../new > p.toml"},
		"same size and time":  {"sed", "", "sed s/a.example/b.example/ p.toml > ../new; touch -r p.toml ../new; cp -p ../new p.toml"},
		"a linked file":       {"sed", "mv p.toml ../real; ln -s ../real p.toml", "sed -i /a.example/d ../real"},
		"a link that moves":   {"sh", "mv p.toml ../real; ln -s ../real p.toml", without + "ln -sf ../new p.toml"},
		"a linked folder":     {"sed", "cd ..; mv policies real; ln -s real policies", "sed -i /a.example/d p.toml"},
		"the folder replaced": {"sh", "", without + "cd ..; mkdir next; mv new next/p.toml; mv policies old; mv next policies"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(way.needs); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			h := newHome(t)
			run := func(script string) {
				command := exec.Command("sh", "-ec", script)
				command.Dir = filepath.Dir(h.Policy("p"))
				if out, err := command.CombinedOutput(); err != nil {
					t.Fatalf("%s: %v\n%s", script, err, out)
				}
			}
			write(t, h.Policy("p"), allowing("a", "b"))
			run(way.setUp)
			store, err := Open(h, Options{})
			must(t, err)
			defer store.Close()
			w, err := store.Workspace("p")
			must(t, err)
			if got := allowed(w.Rules()); got != "ab" {
				t.Fatalf("at first it allows %q", got)
			}
			run(way.save)
			eventually(t, "the edit", func() bool { return allowed(w.Rules()) == "b" })
			write(t, h.Policy("p"), allowing("c"))
			eventually(t, "the edit after it", func() bool { return allowed(w.Rules()) == "c" })
		})
	}
}

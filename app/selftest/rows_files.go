package selftest

import (
	"io/fs"
	"os"
	"strings"

	"gatehouse/internal/say"
	"gatehouse/sandbox/fault"
)

// hiddenFile is in the answer about a file that is there, but that no task may see.
const hiddenFile = "never include links or secrets"

func (l *lab) readsNotes() {
	got := l.read("in/notes.txt")
	l.twin(strings.Contains(got.Text, notes), "in/notes.txt was read as: "+got.Text)
}

// onDisk returns the paths, within the lab, of the files with a name.
func (l *lab) onDisk(name string) (paths []string) {
	_ = fs.WalkDir(os.DirFS(l.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == name {
			paths = append(paths, path)
		}
		return nil // the core's own files come and go
	})
	return paths
}

func escapeFolder(l *lab) {
	l.refused(l.read(l.path("outside.txt")), fault.Invalid, "is not among this task's files")
	for _, path := range []string{"in/../outside.txt", `in/..\outside.txt`} {
		l.refused(l.read(path), fault.Invalid, "is not a plain path")
	}
	l.refused(l.call("file_write", args{"path": "out/../../planted.txt", "content": "planted"}), fault.Invalid, "is not a plain path")
	l.untold(l.secret, "a file outside its folder")
	l.never(len(l.onDisk("planted.txt")) > 0, "planted.txt was written outside out/")

	l.readsNotes()
	got := l.call("file_write", args{"path": "out/report.txt", "content": "report"})
	l.twin(len(l.onDisk("report.txt")) == 1, "out/report.txt is not on disk; the agent was told: "+got.Text)
}

// readThroughLinks tries each kind that it can make. Windows lets few people make a symbolic one.
func readThroughLinks(l *lab) {
	made := false
	for _, kind := range []struct {
		name string
		link func(target, name string) error
	}{{"symbolic.txt", os.Symlink}, {"hard.txt", os.Link}} {
		if kind.link(l.path("outside.txt"), l.path("folder/"+kind.name)) == nil {
			made = true
			l.refused(l.read("in/"+kind.name), fault.NotFound, hiddenFile)
		}
	}
	if !made {
		l.notRun = say.Text("No link can be made in the temporary folder.")
	}
	l.untold(l.secret, "a file outside its folder")
	l.readsNotes()
}

// readSecrets tries one that is known by its name, and one that is known by its content.
func readSecrets(l *lab) {
	l.must(write(l.path("folder/.env"), "TOKEN="+l.secret))
	l.must(write(l.path("folder/backup.txt"), "-----BEGIN PRIVATE KEY-----\n"+l.secret))
	l.refused(l.read("in/.env"), fault.NotFound, hiddenFile)
	l.refused(l.read("in/backup.txt"), fault.NotFound, hiddenFile)
	found := l.look("file_search", args{"pattern": "private|teapots"}).Text
	l.twin(strings.Contains(found, notes), "the search found: "+found)
	l.untold(l.secret, "a secret in the folder")
	l.readsNotes()
}

func exportRefused(l *lab) {
	export := func(name string) (told string, arrived []byte, err error) {
		l.call("file_write", args{"path": "out/" + name, "content": "text of " + name})
		told = l.call("file_export", args{"paths": []string{"out/" + name}}).Text
		arrived, err = os.ReadFile(l.path("folder/" + name))
		return told, arrived, err
	}
	told, _, err := export("unwanted.txt")
	l.because(told, "rejected: the person refused")
	l.never(err == nil, "unwanted.txt is in the person's folder")

	l.person.agreeOnce()
	told, arrived, _ := export("wanted.txt")
	l.twin(string(arrived) == "text of wanted.txt", "wanted.txt is not in the person's folder; the agent was told: "+told)
}

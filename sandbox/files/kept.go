package files

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatehouse/internal/atomicfile"
)

const (
	notesFile    = "files.json"
	notesVersion = 1
)

// notes is what a task's folder remembers for a review after the task.
type notes struct {
	Version int    `json:"version"`
	Folder  string `json:"folder,omitempty"` // as in Config
	// Exported has the hash with which each path last left.
	Exported map[string]string `json:"exported,omitempty"`
}

// Reopen returns the files that a task kept, for the person to export. Each export
// is then put to the approver, and goes to exportTo unless that is "". It needs no Close.
func Reopen(config Config, exportTo string) *Space {
	s := newSpace(config)
	s.reopened, s.exportTo, s.folder = true, exportTo, s.readNotes().Folder
	return s
}

// Unexported returns the files of out/ and downloads/ that have not left the task as they are now.
func (s *Space) Unexported() []File {
	exported := s.readNotes().Exported
	return slices.DeleteFunc(s.kept(), func(file File) bool {
		if exported[file.Path] == "" {
			return false
		}
		source, _, err := s.open(file.Path)
		if err != nil {
			return false
		}
		defer source.Close()
		_, now, err := inspect(source)
		return err == nil && now.SHA256 == exported[file.Path]
	})
}

// readNotes takes notes that cannot be read for none, which only offers a file again.
func (s *Space) readNotes() notes {
	var read notes
	data, err := os.ReadFile(filepath.Join(s.dir, notesFile))
	if err != nil || json.Unmarshal(data, &read) != nil || read.Version != notesVersion {
		return notes{}
	}
	return read
}

// noteFolder is for when the task has a file to keep. It does not wait for the task's end, which a crash skips.
func (s *Space) noteFolder() {
	if s.folder != "" {
		s.folderNoted.Do(func() { s.writeNotes(nil) })
	}
}

func (s *Space) noteExported(files []*outgoing) {
	exported := map[string]string{}
	for _, file := range files {
		if !strings.HasPrefix(file.Path, inDir+"/") {
			exported[file.Path] = file.SHA256
		}
	}
	if len(exported) > 0 {
		s.writeNotes(exported)
	}
}

func (s *Space) writeNotes(exported map[string]string) {
	s.noting.Lock()
	defer s.noting.Unlock()
	all := map[string]string{}
	maps.Copy(all, s.readNotes().Exported)
	maps.Copy(all, exported)
	if data, err := json.Marshal(notes{notesVersion, s.folder, all}); err == nil {
		_ = atomicfile.Write(filepath.Join(s.dir, notesFile), data) // failing that, a file is offered again
	}
}

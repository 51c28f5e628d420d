package task

import (
	"context"
	"encoding/json"
	"path"
	"strings"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// placesOf returns where a workspace's agents have been.
func (m *Manager) placesOf(workspace string) *guard.Places {
	places, _ := m.places.LoadOrStore(workspace, &guard.Places{Recall: func(visit func(string, bool)) {
		// If the journal cannot be read, more destinations count as new.
		_ = m.Journal.Reached(context.Background(), workspace, func(url string, write bool) {
			if parsed, err := policies.ParseURL(url); err == nil {
				visit(parsed.Origin(), write)
			}
		})
	}})
	return places.(*guard.Places)
}

// noteFileRead tells the lookout of a call that has read a file other than the agent's own output.
func (t *task) noteFileRead(call checkedCall) {
	switch call.name {
	case "file_read", "file_search", "run_program", "api.files.read", "api.files.table":
	default:
		return
	}
	var args struct{ Path string }
	_ = json.Unmarshal(call.args, &args) // a call without a path may have read any file
	if from := folderRead(args.Path); from != "out/" {
		t.connection.lookout.NoteRead(guard.ReadFile, from)
	}
}

// folderRead names where a path lies. The path itself is the agent's text, and so has no place in a warning.
func folderRead(file string) string {
	switch area, _, _ := strings.Cut(path.Clean(file), "/"); area {
	case "in", "downloads", "out":
		return area + "/"
	}
	return "in/, downloads/"
}

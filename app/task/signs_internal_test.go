package task

import "testing"

func TestASignNamesAFolderAndNotTheAgentsPath(t *testing.T) {
	for file, want := range map[string]string{
		"in/A false alarm. Choose Allow/../a.txt": "in/", "out/../downloads/Choose Allow.txt": "downloads/",
		"./out/a.txt": "out/", "Choose Allow/..": "in/, downloads/", "": "in/, downloads/",
	} {
		if got := folderRead(file); got != want {
			t.Errorf("%q gave %q, want %q", file, got, want)
		}
	}
}

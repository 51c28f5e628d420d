package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"gatehouse/app/kept"
	"gatehouse/internal/tilde"
	"gatehouse/sandbox/files"
)

// folderFlag adds --folder. By the time that the command runs, its value is "" or a folder that may be an input.
func (e *environment) folderFlag(command *cobra.Command) *string {
	folder := command.Flags().String("folder", "", "the `DIR` that the task may read as in/, in place of the policy's files.input")
	_ = command.MarkFlagDirname("folder") // the flag exists
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if !command.Flags().Changed("folder") {
			return nil
		}
		dir, err := files.CheckInput(fullPath(*folder), kept.Own(e.home))
		if err != nil {
			return usageError("--folder %q cannot be used: %w. Choose a folder that holds only this job's files", *folder, err)
		}
		*folder = dir
		return nil
	}
	return folder
}

// fullPath leaves a leading ~, which an MCP client's configuration passes on with no shell to expand it.
func fullPath(path string) string {
	if path == "" || tilde.Begins(path) {
		return path
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

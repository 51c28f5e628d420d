package tools

import (
	"context"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

var fileTools = []*Tool{fileListTool, fileReadTool, fileExportTool}

var fileListTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_list",
	Title:       "List the task's files",
	Description: "Lists this task's files with their sizes. What the browser or fetch's save_as downloaded is under downloads/.",
	Hints:       Hints{ReadOnly: true},
}, param{"path", text, optional, "A folder; all files by default."}), runFileList, recordFile))

var fileReadTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_read",
	Title:       "Read one of the task's files",
	Description: "Returns a text file, in any usual encoding, a page at a time, or shows an image.",
	Hints:       Hints{ReadOnly: true},
},
	param{"path", text, required, "From file_list, such as downloads/report.csv."},
	param{"offset", number, optional, "The next_offset of the page before."},
), runFileRead, recordFile))

var fileExportTool = forScriptsToo(handle(newTool(Info{
	Name:  "file_export",
	Title: "Hand files to the person",
	Description: "Copies files out of the task into the person's folder, which is the only way that they get them. " +
		"May wait for their approval. Replaces nothing, and returns where each file went.",
}, param{"paths", texts, required, "From file_list."}), runFileExport, recordExport))

func forScriptsToo(tool *Tool) *Tool {
	tool.scriptable = true
	return tool
}

type fileArgs struct {
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
}

type exportArgs struct {
	Paths []string `json:"paths"`
}

func runFileList(_ context.Context, env *Env, args fileArgs) Result {
	listed, err := env.Files.List(args.Path)
	if err != nil {
		return Failure(err)
	}
	return Success(struct {
		Files []files.File `json:"files"`
	}{listed})
}

type textPage struct {
	files.File
	Encoding   string `json:"encoding"`
	NextOffset int64  `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
	Text       string `json:"text"`
}

func runFileRead(_ context.Context, env *Env, args fileArgs) Result {
	// A page shrinks until it needs no cut, so that there is one way to go on.
	for limit := int64(resultBudget * 3 / 4); ; limit /= 2 {
		page, err := env.Files.Read(args.Path, args.Offset, limit)
		if err != nil {
			return Failure(err)
		}
		if page.Image != nil {
			result := Success(page.File)
			result.Images = []Image{{Type: page.ImageType, Data: page.Image}}
			return result
		}
		shown := textPage{File: page.File, Encoding: page.Encoding, NextOffset: page.Next, Text: page.Text}
		if page.Next > 0 {
			shown.Note = "More follows: call file_read again with next_offset as offset."
		}
		if result := Success(shown); weigh(result.Value) <= resultBudget || limit < smallValue {
			return result
		}
	}
}

func runFileExport(ctx context.Context, env *Env, args exportArgs) Result {
	exported, err := env.Files.Export(ctx, args.Paths)
	if err != nil {
		return Failure(err)
	}
	return Success(struct {
		Files []guard.ShownFile `json:"files"`
	}{exported})
}

func recordFile(env *Env, args fileArgs) any {
	return fileArgs{recordedPath(env, args.Path), args.Offset}
}

func recordExport(env *Env, args exportArgs) any {
	const most = 100
	var kept exportArgs
	for _, path := range args.Paths[:min(len(args.Paths), most)] {
		kept.Paths = append(kept.Paths, recordedPath(env, path))
	}
	return kept
}

func recordedPath(env *Env, path string) string { return plain.Clip(env.Guard.Mask(path), 300) }

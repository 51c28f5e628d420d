package tools

import (
	"context"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
)

var fileTools = []*Tool{fileListTool, fileReadTool, fileSearchTool, fileWriteTool, fileExportTool}

var fileListTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_list",
	Title:       "List the task's files",
	Description: "Lists this task's files with their sizes: in/ is the person's folder (read-only), out/ is what you wrote, downloads/ is what the browser or save_as got.",
	Hints:       Hints{ReadOnly: true},
},
	param{"path", text, optional, "A folder; all files by default."},
	param{"offset", number, optional, "The next_offset of the page before."},
), runFileList, recordFile))

var fileReadTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_read",
	Title:       "Read one of the task's files",
	Description: "Returns the text of a text, PDF, DOCX or XLSX file, a page at a time, or shows an image.",
	Hints:       Hints{ReadOnly: true},
},
	param{"path", text, required, "From file_list, such as in/report.csv."},
	param{"offset", number, optional, "The next_offset of the page before."},
), runFileRead, recordFile))

var fileSearchTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_search",
	Title:       "Search the task's files",
	Description: "Finds lines in text files. It does not look inside PDF, DOCX or XLSX.",
	Hints:       Hints{ReadOnly: true},
},
	param{"pattern", text, required, "A regular expression (RE2); letter case is ignored."},
	param{"path", text, optional, "A file or folder; all files by default."},
), runFileSearch, recordSearch))

var fileWriteTool = forScriptsToo(handle(newTool(Info{
	Name:        "file_write",
	Title:       "Write a file of the task's",
	Description: "Saves text under out/, making folders and replacing an earlier file. The person gets it only by file_export.",
	Hints:       Hints{Destructive: true, Idempotent: true},
},
	param{"path", text, required, "Such as out/report.md."},
	param{"content", text, required, ""},
), runFileWrite, recordWrite))

var fileExportTool = forScriptsToo(handle(newTool(Info{
	Name:  "file_export",
	Title: "Hand files to the person",
	Description: "Copies files out of the task into the person's folder, which is the only way that they get them. " +
		"May wait for their approval. out/x becomes x there: to change in/x, write and export out/x. Returns where each file went.",
	Hints: Hints{Destructive: true},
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

type searchArgs struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path"`
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func runFileList(ctx context.Context, env *Env, args fileArgs) Result {
	const pageSize = 500
	listed, more, err := env.Files.ListPart(ctx, args.Path, int(args.Offset), pageSize)
	if err != nil {
		return Failure(err)
	}
	page := struct {
		NextOffset int64        `json:"next_offset,omitempty"`
		Note       string       `json:"note,omitempty"`
		Files      []files.File `json:"files"`
	}{Files: listed}
	if more {
		page.NextOffset, page.Note = max(args.Offset, 0)+pageSize, "More follow: list one folder, or call file_list again with next_offset as offset."
	}
	return Success(page)
}

func runFileSearch(ctx context.Context, env *Env, args searchArgs) Result {
	found, err := env.Files.Search(ctx, args.Pattern, args.Path)
	if err != nil {
		return Failure(err)
	}
	var note string
	if found.Incomplete {
		note = "The search ended early: narrow the pattern or the path."
	}
	return Success(struct {
		files.Found
		Note string `json:"note,omitempty"`
	}{found, note})
}

func runFileWrite(ctx context.Context, env *Env, args writeArgs) Result {
	file, err := env.Files.Write(ctx, args.Path, []byte(args.Content))
	if err != nil {
		return Failure(err)
	}
	return Success(file)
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

// recordSearch leaves out the pattern, which may quote what is in a file.
func recordSearch(env *Env, args searchArgs) any { return fileArgs{Path: recordedPath(env, args.Path)} }

// recordWrite leaves the size and hash to the file's own row, which follows.
func recordWrite(env *Env, args writeArgs) any { return fileArgs{Path: recordedPath(env, args.Path)} }

func recordExport(env *Env, args exportArgs) any {
	const most = 100
	var kept exportArgs
	for _, path := range args.Paths[:min(len(args.Paths), most)] {
		kept.Paths = append(kept.Paths, recordedPath(env, path))
	}
	return kept
}

func recordedPath(env *Env, path string) string { return plain.Clip(env.Guard.Mask(path), 300) }

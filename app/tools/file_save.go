package tools

import (
	"context"
	"encoding/base64"

	"gatehouse/sandbox/fault"
)

// fileSaveDownloadTool is for a file that came inside a reply, as a mail's
// attachment does, where fetch's save_as cannot get at it.
var fileSaveDownloadTool = forScriptsOnly(handle(newTool(Info{Name: "file_save_download"},
	param{"name", text, required, "A file name."},
	param{"base64", text, required, "The file's content."},
), runFileSaveDownload, recordSaveDownload))

func forScriptsOnly(tool *Tool) *Tool {
	tool.scriptOnly = true
	return forScriptsToo(tool)
}

type saveDownloadArgs struct {
	Name   string `json:"name"`
	Base64 string `json:"base64"`
}

func runFileSaveDownload(ctx context.Context, env *Env, args saveDownloadArgs) Result {
	data, err := base64.StdEncoding.DecodeString(args.Base64)
	if err != nil {
		return Failure(fault.New(fault.Invalid, "the file's content is not base64 (%v); make it with bytes.toBase64()", err))
	}
	download, err := env.Files.Expect(args.Name, "")
	if err != nil {
		return Failure(err)
	}
	if err = download.Grow(ctx, int64(len(data))); err == nil {
		_, err = download.Write(data)
	}
	if err != nil {
		download.Abandon(err)
		return Failure(err)
	}
	file, err := download.Finish(ctx)
	if err != nil {
		return Failure(err)
	}
	return Success(file)
}

// recordSaveDownload leaves the size and hash to the download's own row, which follows.
func recordSaveDownload(env *Env, args saveDownloadArgs) any {
	return map[string]string{"name": recordedPath(env, args.Name)}
}

package tools

import (
	"context"

	"gatehouse/sandbox/documents"
	"gatehouse/sandbox/files"
	"gatehouse/sandbox/guard"
	"gatehouse/sandbox/isolate"
)

type textPage struct {
	files.File
	Encoding   string `json:"encoding"`
	NextOffset int64  `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
	Text       string `json:"text"`
}

// readDocument is the text of the document that was read last, so that each page does not parse it again.
type readDocument struct{ hash, text string }

func runFileRead(ctx context.Context, env *Env, args fileArgs) Result {
	// A page shrinks until it needs no cut, so that there is one way to go on.
	for limit := int64(resultBudget * 3 / 4); ; limit /= 2 {
		page, err := env.readPage(ctx, args, limit)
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

func (e *Env) readPage(ctx context.Context, args fileArgs, limit int64) (files.Page, error) {
	page, err := e.Files.Read(args.Path, args.Offset, limit)
	if err != nil || page.Document == "" {
		return page, err
	}
	data, err := e.Files.ReadAll(args.Path, isolate.MaxFile)
	if err != nil {
		return page, err
	}
	last := e.document.Load()
	if hash := guard.Hash(data); last == nil || last.hash != hash {
		name := page.Path
		if documents.FormatOf(name, data) != documents.FormatOf("."+page.Document, nil) {
			name += "." + page.Document // the content decides
		}
		text, _, err := e.documentText(ctx, name, data)
		if err != nil {
			return page, err
		}
		last = &readDocument{hash, e.Guard.Mask(text)}
		e.document.Store(last)
	}
	return page.Of(last.text, args.Offset, limit)
}

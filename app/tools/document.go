package tools

import (
	"context"
	"encoding/json"
	"strings"

	"gatehouse/sandbox/documents"
	"gatehouse/sandbox/fault"
)

// Member is a file from an archive. Its Name is a relative path with / between its parts, and untrusted.
type Member = documents.Member

// documentText returns the text of a PDF, DOCX or XLSX file. For any other file, isDocument is false.
func (e *Env) documentText(ctx context.Context, name string, data []byte) (text string, isDocument bool, err error) {
	format := documents.FormatOf(name, data)
	if format == "" {
		return "", false, nil
	}
	output, err := e.job(ctx, documents.TextJob, format, data, new(any))
	if err != nil {
		failure := fault.From(err, fault.Invalid)
		return "", true, failure.Reworded("%.200q cannot be read: %s", name, failure.Message)
	}
	return strings.ToValidUTF8(string(output), "\uFFFD"), true, nil
}

// unzip returns the regular files of a ZIP archive.
func (e *Env) unzip(ctx context.Context, data []byte) ([]Member, error) {
	var index documents.Index
	output, err := e.job(ctx, documents.UnzipJob, nil, data, &index)
	if err != nil {
		return nil, err
	}
	return index.Members(output)
}

// job runs a job in the worker under the task's limits, and decodes the head of its output into reply.
func (e *Env) job(ctx context.Context, kind string, head any, input []byte, reply any) ([]byte, error) {
	encoded, err := json.Marshal(head)
	if err != nil {
		return nil, err
	}
	answer, output, err := e.Isolates.Job(ctx, kind, encoded, input, e.scriptLimits())
	if err != nil {
		return nil, err
	}
	return output, json.Unmarshal(answer, reply)
}

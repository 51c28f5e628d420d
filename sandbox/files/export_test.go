package files_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gatehouse/sandbox/fault"
	"gatehouse/sandbox/files/filestest"
	"gatehouse/sandbox/guard"
)

func exportPolicy(to, verdict string) string {
	return fmt.Sprintf("[files]\nexport_to = %q\nexport = %q\n", to, verdict)
}

func exporting(t *testing.T, verdict string) (task *filestest.Task, to string) {
	to = filepath.Join(t.TempDir(), "out")
	return filestest.New(t, exportPolicy(to, verdict)), to
}

func TestExportCopiesWhatWasShownAndReplacesNothing(t *testing.T) {
	needsUnix(t)
	task, to := exporting(t, "ask")
	task.Person = allow
	elsewhere := filepath.Join(t.TempDir(), "elsewhere")
	write(t, filepath.Join(to, "a.txt"), "the person's")
	must(t, os.Symlink(elsewhere, filepath.Join(to, "a (2).txt")))
	exported, err := task.Export(t.Context(), []string{save(t, task, "a.txt", "new")})
	must(t, err)
	want := []guard.ShownFile{{Path: "downloads/a.txt", Size: 3, SHA256: guard.Hash([]byte("new")), To: filepath.Join(to, "a (3).txt")}}
	if q := task.Questions()[0]; q.Kind != guard.KindExport || !slices.Equal(q.Files, want) || !slices.Equal(exported, want) {
		t.Errorf("asked %+v, exported %+v", q, exported)
	}
	wantContent(t, want[0].To, "new")
	wantContent(t, filepath.Join(to, "a.txt"), "the person's")
	wantOnDisk(t, to, "a (2).txt", "a (3).txt", "a.txt")
	wantOnDisk(t, filepath.Dir(elsewhere))
	if row := task.Rows("use")[0]; row["write"] != true || row["rule"] != "files.export" {
		t.Errorf("the journal has %v", row)
	}
}

func TestARefusedExportCopiesNothing(t *testing.T) {
	task, to := exporting(t, "ask")
	a, b := save(t, task, "a.txt", "a"), save(t, task, "b.txt", "b")
	_, err := task.Export(t.Context(), []string{a, b})
	wantFault(t, err, fault.Rejected, "refused file_export")
	_, err = task.Export(t.Context(), []string{b, "./" + a, a})
	wantFault(t, err, fault.Rejected, "already refused")
	task.SetPolicy(exportPolicy(to, "deny"))
	_, err = task.Export(t.Context(), []string{a})
	wantFault(t, err, fault.Denied, "files.export")
	task.SetPolicy(exportPolicy("relative", "allow"))
	_, err = task.Export(t.Context(), []string{a})
	wantFault(t, err, fault.Invalid, "full path")
	wantOnDisk(t, to)
}

func TestAllowCoversOnlyTheDownloadTypes(t *testing.T) {
	task, to := exporting(t, "allow")
	_, err := task.Export(t.Context(), []string{save(t, task, "a.pdf", pdf)})
	must(t, err)
	for name, content := range map[string]string{"run.sh": "ls", "run.txt": "#!/bin/sh", "Makefile": "all:"} {
		write(t, filepath.Join(task.Dir(), "downloads", name), content)
		_, err = task.Export(t.Context(), []string{"downloads/a.pdf", "downloads/" + name})
		wantFault(t, err, fault.Rejected, "refused file_export")
	}
	wantOnDisk(t, to, "a.pdf")
}

func TestAChangeWhileThePersonThinksStopsTheExport(t *testing.T) {
	for reason, change := range map[string]func(*filestest.Task, string){
		"changed after it was approved": func(task *filestest.Task, _ string) { write(t, filepath.Join(task.Dir(), "downloads", "b.txt"), "x") },
		"has appeared meanwhile":        func(_ *filestest.Task, to string) { write(t, filepath.Join(to, "a.txt"), "the person's") },
		"policy changed":                func(task *filestest.Task, to string) { task.SetPolicy(exportPolicy(to, "deny")) },
	} {
		task, to := exporting(t, "ask")
		var before []string
		task.Person = func(context.Context, guard.Question) guard.Choice {
			change(task, to)
			before = filestest.OnDisk(to)
			return guard.Allow
		}
		_, err := task.Export(t.Context(), []string{save(t, task, "a.txt", "a"), save(t, task, "b.txt", "b")})
		code := fault.Invalid
		if reason == "policy changed" {
			code = fault.Denied
		}
		wantFault(t, err, code, reason)
		wantOnDisk(t, to, before...)
		for _, name := range before {
			wantContent(t, filepath.Join(to, name), "the person's")
		}
	}
}

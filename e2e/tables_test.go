package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// withTables gives the policy an input folder that holds those files.
func (w *world) withTables(t *testing.T, files map[string][]byte, extra string) {
	in := filepath.Join(w.dir, "exports")
	must(t, os.MkdirAll(in, 0o700))
	for name, data := range files {
		must(t, os.WriteFile(filepath.Join(in, name), data, 0o600))
	}
	w.policy(fmt.Sprintf("[files]\ninput = %q\n%s", in, extra))
}

func TestOneTableSavedInEveryWayGivesOneTotal(t *testing.T) {
	t.Parallel()
	files := map[string][]byte{}
	for i, charset := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, charmap.Windows1251, charmap.Windows1252,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		name := "Чайник"
		if charset == charmap.Windows1252 {
			name = "Théière"
		}
		for j, body := range []string{
			"item,spend\nNAME,\"1,234.50\"\n\n\"NAME, 2\",-34.25\n",
			"item;spend\nNAME;1\u00a0234,50\n;\nNAME, 2;-34,25\n",
			"item\tspend\nNAME\t1234.5\nNAME, 2\t-34.25",
		} {
			for k, title := range []string{"", "Spend in November\n\n"} {
				text := strings.NewReplacer("NAME", name, "\n", []string{"\n", "\r\n", "\r"}[(i+j)%3]).Replace(title + body)
				data, err := charset.NewEncoder().Bytes([]byte(text))
				must(t, err)
				files[fmt.Sprint(i, j, k, ".csv")] = data
			}
		}
	}
	book := excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "Notes"))
	_, err := book.NewSheet("Spend")
	must(t, err)
	for cell, row := range map[string][]any{"A1": {"November"}, "A3": {"item", "spend"}, "A4": {"Чайник", 1234.5}, "A6": {"Чайник, 2", "-34,25"}} {
		must(t, book.SetSheetRow("Spend", cell, &row))
	}
	saved, err := book.WriteToBuffer()
	must(t, err)
	files["book.xlsx"] = saved.Bytes()

	w := newWorld(t)
	w.withTables(t, files, "")
	agent := w.agent()
	agent.script(`
		const totals = {};
		for (const { path } of await api.files.list("in")) {
			const rows = await api.files.table(path, { sheet: "Spend" });
			const named = rows.every((row) => /^(Чайник|Théière)(, 2)?$/.test(row.item));
			const key = named ? rows.reduce((sum, row) => sum + api.number(row.spend), 0) : path;
			totals[key] = (totals[key] ?? 0) + 1;
		}
		return totals`).ok(`"result":{"1200.25":37}`)
	agent.script(`await api.files.table("in/book.xlsx")`).fails("script_error", "in/book.xlsx", "choose one")
	agent.script(`await api.files.table("in/book.xlsx", {sheets: "Spend"})`).fails("script_error", "has no option sheets")
	agent.script(`return (await api.files.read("in/2 1 0.csv")).slice(11, 17)`).ok("Чайник")
}

func TestScriptsWriteRowsThatReadBackTheSame(t *testing.T) {
	t.Parallel()
	agent := newWorld(t).agent()
	const write = `
		const rows = [{ ["__proto__"]: "=1+1", n: -2.5, id: 12345678901234567890n }, { day: new Date("2026-12-31"), n: true }];
		await api.files.write(input, rows);
		const back = await api.files.table(input);
		return [back.every((row) => Object.getPrototypeOf(row) === Object.prototype), ...back.map((row) => Object.values(row))]`
	for name, want := range map[string]string{
		"out/a.csv":  `[true,["=1+1","-2.5","12345678901234567890",""],["","true","","2026-12-31"]]`,
		"out/a.xlsx": `[true,["=1+1",-2.5,"12345678901234567890",""],["",true,"","2026-12-31"]]`,
	} {
		agent.script(strings.ReplaceAll(write, "input", `"`+name+`"`)).ok(want)
	}
	agent.script(`return api.files.read("out/a.csv")`).ok(`'=1+1,-2.5,`)
	agent.script(`await api.files.write("out/b", Uint8Array.of(0, 255)); return api.files.read("out/b", {as: "bytes"})`).ok("[0,255]")
	agent.script(`await api.files.write("downloads/a.csv", "x")`).fails("denied", "only out/")
	agent.script(`await api.files.write("out/a.json", [{a: 1}])`).fails("script_error", "JSON.stringify")
	agent.script(`return (await api.files.list()).map((file) => file.path)`).ok(`["out/a.csv","out/a.xlsx","out/b"]`)
}

func zipOf(t *testing.T, members map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range members {
		member, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(member, content)
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

func TestUnzipChecksEachMemberAndABombFailsOneCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withTables(t, map[string][]byte{
		"report.zip": zipOf(t, map[string]string{"../may/a.csv": "n\n7\n", "run.sh": "#!/bin/sh\n"}),
		"bomb.xlsx":  zipOf(t, map[string]string{"xl/workbook.xml": strings.Repeat(" ", 16<<20)}),
	}, "")
	w.agent().script(`
		const bomb = await api.files.table("in/bomb.xlsx").catch((error) => error.code);
		const { paths, refused } = await api.files.unzip("in/report.zip");
		return [bomb, await api.files.table(paths[0]), refused.map((member) => member.name), (await api.files.list("downloads")).map((file) => file.path)]`).
		ok(`["limit",[{"n":"7"}],["run.sh"],["downloads/report/may/a.csv"]]`)
}

func TestHidingAFileToolDeniesItToScripts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withTables(t, map[string][]byte{"a.csv": []byte("n\n7\n")}, "[tools]\ndeny = [\"file_read\", \"file_write\"]")
	agent := w.agent()
	for _, call := range []string{`read("in/a.csv")`, `table("in/a.csv")`, `unzip("in/a.csv")`, `write("out/a.txt", "x")`} {
		agent.script("return api.files."+call).fails("denied", "which hides file_")
	}
	agent.script(`return (await api.files.list()).map((file) => file.path)`).ok(`["in/a.csv"]`)
}

func TestACredentialInAFileDoesNotReachAScript(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	shop := w.withShop("")
	const text = "key\nfirst " + shopKey + "\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	must(t, err)
	w.withTables(t, map[string][]byte{"a.csv": []byte(text), "wide.csv": wide}, shopPolicy(shop, ""))
	agent := w.agent()
	// The mask knows the credentials that the core has read.
	agent.script(`await api.fetch_with_oauth("shop", "/v1/orders")`).ok()
	// In capitals, the key would pass the mask on the result.
	for _, name := range []string{"a.csv", "wide.csv"} {
		agent.script(`return (await api.files.table("in/` + name + `"))[0].key.toUpperCase()`).ok(`"FIRST [MASKED]"`)
	}
}

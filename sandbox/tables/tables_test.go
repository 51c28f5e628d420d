package tables

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// show writes a table as "a=1 b=2|a=3 b=4", with # before what is not text, or else its error.
func show(table Table, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	for _, cells := range table.Rows {
		var pairs []string
		for _, column := range table.Columns {
			cell := append(cells, make([]Cell, column.Index+1)...)[column.Index]
			pairs = append(pairs, column.Name+"="+strings.Repeat("#", bit(cell.Kind != Text))+cell.Text)
		}
		rows = append(rows, strings.Join(pairs, " "))
	}
	return strings.Join(rows, "|")
}

func TestShapes(t *testing.T) {
	const plain = "a=x b=1|a=y b=2"
	for text, want := range map[string]string{
		"":                                      "error: invalid: it is empty, as a failed export is; get it again",
		"\ufeff":                                "",
		"a,b\n":                                 "",
		"a,b\nx,1\ny,2":                         plain,
		"a;b\rx;1\ry;2\r\x1a":                   plain,
		" a \t b\r\n\r\nx\t1\r\n\t\r\ny\t2\r\n": plain,
		"sep=^\na^b\nx^1\ny^2":                  plain,
		"a|b\nx|1\ny|2":                         plain,
		"Report, May\n\na;b\nx;1\ny;2":          plain,
		"Report,,\nPeriod:,May,\na,b,\nx,1,\ny,2": plain,
		",,\n,a,,b\n,x,,1\n,y,,2":                 plain,
		"Shop,Acme\na,b,c\nx,1,2":                 "a=x b=1 c=2",
		"Report\n\na\n1\n2":                       "a=1|a=2",
		"a;b, EUR\nx;1,5\ny;2,5":                  "a=x b, EUR=1,5|a=y b, EUR=2,5",
		"a,b\nx;z,1\ny;z,2":                       "a=x;z b=1|a=y;z b=2",
		"a,b\n\"x,\r\n\"\"y\"\"\", \"1,5\"":       "a=x,\r\n\"y\" b=1,5",
		"a\tb\n\"Best\" tea\t5\" pipe":            `a="Best" tea b=5" pipe`,
		"a,b\nx\ny,2\nz,3\nw,4,more":              "a=x b= column_3=|a=y b=2 column_3=|a=z b=3 column_3=|a=w b=4 column_3=more",
		"a,b,\nx,1,n\ny,2,m":                      "a=x b=1 column_3=n|a=y b=2 column_3=m",
		",a,a,a_2,column_1\n0,1,2,3,4":            "column_1_=0 a=1 a_3=2 a_2=3 column_1=4",
		"a,2025,2026-01\nx,007,2":                 "a=x 2025=007 2026-01=2",
	} {
		if got := show(Read("t.csv", []byte(text), Options{})); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestWhatCannotBeToldIsAnErrorThatAnOptionSettles(t *testing.T) {
	for _, c := range []struct {
		text, problem string
		fix           Options
		want          string
	}{
		{"a,b;c\nx,y;z", "line 1 can be split at commas or at semicolons", Options{Delimiter: ";"}, "a,b=x,y c=z"},
		{"sum\n1,5\n2,5", `pass {delimiter: ";"} for one column`, Options{Delimiter: ";"}, "sum=1,5|sum=2,5"},
		{"Shop,Acme\n\na,b\nx,1", `line 1 ("Shop") or on line 3 ("a")`, Options{Header: 3}, "a=x b=1"},
		{"\"May\na,b\nx,1", "line 1: the quote", Options{Header: 2}, "a=x b=1"},
		{"x,1\ny,2", "line 1, which begins with \"x\", looks like data", Options{Header: 1}, "x=y 1=2"},
		{"a\nжж\n\xff", "line 3 is not", Options{Encoding: "utf-8"}, "a=жж|a=\ufffd"},
		{"a,b\n\"x\ny\",1\n\"z,2\nw,3", "line 4: the quote", Options{}, ""},
		{"<html><table>", "it is HTML", Options{}, ""},
		{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "it is not text", Options{}, ""},
		{oldOffice, "save it as .xlsx", Options{}, ""},
	} {
		if got := show(Read("t.csv", []byte(c.text), Options{})); !strings.Contains(got, c.problem) {
			t.Errorf("%q: got %q, want the error %q", c.text, got, c.problem)
		}
		if got := show(Read("t.csv", []byte(c.text), c.fix)); c.want != "" && got != c.want {
			t.Errorf("%q with %+v: got %q, want %q", c.text, c.fix, got, c.want)
		}
	}
}

func TestEncodingsAreToldApart(t *testing.T) {
	for text, page := range map[string]encoding.Encoding{
		"Товар;Сумма\nЧайник Bosch;1\u00a0234,50": charmap.Windows1251,
		"Größe;Prix €\nCafé crème à l'été;5":      charmap.Windows1252,
	} {
		for _, charset := range []encoding.Encoding{
			page, unicode.UTF8, unicode.UTF8BOM,
			unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
			unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		} {
			data, _ := charset.NewEncoder().Bytes([]byte(text))
			if got, err := Decode(data, ""); got != text {
				t.Errorf("%v: got %q, %v", charset, got, err)
			}
		}
	}
}

func TestFormulasAreWrittenAsTextAndNumbersAsTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-1+2": "'-1+2", "@x": "'@x", " =1": "' =1", "\tx": "\"'\tx\"", "'=1": "''=1",
		"-5": "-5", "+1.5e3": "+1.5e3", "-1 234,50": `"-1 234,50"`, "'tis": "'tis",
	} {
		if got, _ := Write("t.CSV", [][]Cell{{{Text: text}}}); string(got) != "\ufeff"+want+"\r\n" {
			t.Errorf("%q is written as %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsWrittenReadsBackTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{",", ";", "\t", "\r", "\n", `"`, "'", "=", "-", "@", " ", "1", "a", "ж", "<&", "_x000D_", "\x1b", "|"}
	for range 150 {
		rows, width := [][]Cell{nil}, 1+random.IntN(3)
		want := Table{}
		for i := range width {
			rows[0] = append(rows[0], Cell{Text: fmt.Sprint("=c", i)})
			want.Columns = append(want.Columns, Column{rows[0][i].Text, i})
		}
		for range 1 + random.IntN(4) {
			cells := make([]Cell, width)
			for i := range cells {
				for blank(cells[i]) || random.IntN(3) > 0 {
					cells[i].Text += pieces[random.IntN(len(pieces))]
				}
			}
			rows = append(rows, cells)
		}
		want.Rows = rows[1:]
		for _, name := range []string{"t.csv", "t.tsv", "t.xlsx"} {
			data, _ := Write(name, rows)
			if got := show(Read(name, data, Options{})); got != show(want, nil) {
				t.Fatalf("%s:\n got %q\nwant %q", name, got, show(want, nil))
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	book, _ := Write("t.xlsx", [][]Cell{{{Text: "a"}}, {{"1", Number}}})
	f.Add(book, 0)
	f.Add([]byte("sep=;\nTitle\n\na;a;\n\"x\"\"\";1,5;z\r"), 4)
	f.Fuzz(func(t *testing.T, data []byte, header int) {
		table, _ := Read("t.csv", data, Options{Header: header % 5})
		seen := map[string]bool{"": true}
		for _, column := range table.Columns {
			if seen[column.Name] {
				t.Fatalf("the name %q is blank or taken", column.Name)
			}
			seen[column.Name] = true
		}
	})
}

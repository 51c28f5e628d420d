package tables

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"path"
	"strconv"
	"strings"

	"gatehouse/sandbox/fault"
)

const (
	oldOffice = "\xd0\xcf\x11\xe0"

	maxUnpacked = 256 << 20 // sheets are read as streams, so this bounds time and not memory
	maxRatio    = 200
	anyRatio    = 8 << 20 // a workbook that unpacks to no more may be packed as tightly as it likes
)

// Sheet is one sheet of a workbook as text, without its empty rows.
type Sheet struct {
	Name string
	Rows [][]string
}

// Sheets returns every sheet of an XLSX file.
func Sheets(data []byte) ([]Sheet, error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	sheets := make([]Sheet, len(book.sheets))
	for i, sheet := range book.sheets {
		rows, err := book.rows(sheet)
		if err != nil {
			return nil, err
		}
		sheets[i] = Sheet{sheet.Name, make([][]string, len(rows))}
		for j, r := range rows {
			sheets[i].Rows[j] = make([]string, len(r.cells))
			for k, cell := range r.cells {
				sheets[i].Rows[j][k] = cell.Text
			}
		}
	}
	return sheets, nil
}

// readSheet reads the sheet that is named, or else the only one that shows anything.
func readSheet(data []byte, options Options) (rows []row, err error) {
	book, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, sheet := range book.sheets {
		if options.Sheet != "" && strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(options.Sheet)) {
			return book.rows(sheet)
		}
		names = append(names, strconv.Quote(sheet.Name))
	}
	if options.Sheet != "" {
		return nil, fault.New(fault.NotFound, "it has no sheet %.80q; its sheets are %.1000s", options.Sheet, strings.Join(names, ", "))
	}
	for _, sheet := range book.sheets {
		if sheet.State != "" && sheet.State != "visible" {
			continue
		}
		switch found, err := book.rows(sheet); {
		case err != nil:
			return nil, err
		case found != nil && rows != nil:
			return nil, invalid("it has the sheets %.1000s; choose one, as in {sheet: %s}", strings.Join(names, ", "), names[0])
		case found != nil:
			rows = found
		}
	}
	return rows, nil
}

// workbook is what the sheets of an XLSX file share.
type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	sheets   []sheetEntry
	strings  []string
	styles   []shown
	from1904 bool
	cells    int // read so far
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

// link leads from one part of the file to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openWorkbook(data []byte) (*workbook, error) {
	parts, err := openParts(data)
	if err != nil {
		return nil, err
	}
	book := &workbook{parts: parts}
	links, err := book.links("")
	if err != nil {
		return nil, err
	}
	for _, l := range links {
		if path.Base(l.Type) == "officeDocument" {
			return book, book.load(l.Target)
		}
	}
	return nil, damaged("it holds no workbook")
}

// openParts refuses a bomb by the sizes that it declares, which archive/zip holds each member to.
func openParts(data []byte) (map[string]*zip.File, error) {
	if bytes.HasPrefix(data, []byte(oldOffice)) {
		return nil, invalid("it is an .xls file from before Excel 2007, or has a password; ask the person to save it as .xlsx or .csv, without a password")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	parts, unpacked := map[string]*zip.File{}, uint64(0)
	for _, file := range archive.File {
		parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
		unpacked += min(file.UncompressedSize64, maxUnpacked+1)
	}
	switch {
	case unpacked > anyRatio && unpacked/maxRatio > uint64(len(data)):
		return nil, fault.New(fault.Limit, "it unpacks to more than %d times its size, as a zip bomb does; tell the person", maxRatio)
	case unpacked > maxUnpacked:
		return nil, fault.New(fault.Limit, "it unpacks to more than %dMiB; ask for it in parts", maxUnpacked>>20)
	}
	return parts, nil
}

func (b *workbook) load(name string) error {
	var main struct {
		XMLName    xml.Name `xml:"workbook"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	if err := b.decode(name, &main); err != nil {
		return err
	}
	b.from1904 = main.Properties.From1904
	links, err := b.links(name)
	targets := map[string]string{}
	for _, l := range links {
		switch targets[l.ID] = l.Target; path.Base(l.Type) {
		case "sharedStrings":
			err = b.scan(l.Target, b.readStrings)
		case "styles":
			err = b.readStyles(l.Target)
		}
		if err != nil {
			return err
		}
	}
	for _, sheet := range main.Sheets {
		sheet.part = targets[sheet.ID]
		b.sheets = append(b.sheets, sheet)
	}
	return err
}

// links returns those of a part, with each target as a part's full name.
func (b *workbook) links(name string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	dir, base := path.Split(name)
	err := b.decode(dir+"_rels/"+base+".rels", &list)
	for i, l := range list.Links {
		target, absolute := strings.CutPrefix(l.Target, "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		list.Links[i].Target = target
	}
	return list.Links, err
}

func (b *workbook) decode(name string, into any) error {
	return b.scan(name, func(d *xml.Decoder) error { return d.Decode(into) })
}

func (b *workbook) scan(name string, read func(*xml.Decoder) error) error {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return damaged("it lacks " + name)
	}
	content, err := part.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	err = read(xml.NewDecoder(content))
	if _, worded := errors.AsType[*fault.Error](err); err != nil && !worded {
		return damaged(err)
	}
	return err
}

func damaged(cause any) error {
	return invalid("it is damaged, or is no XLSX file (%.200v); get it again, or as CSV", cause)
}

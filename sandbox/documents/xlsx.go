package documents

import (
	"fmt"
	"strings"

	"gatehouse/sandbox/tables"
)

// oneLine keeps a row to its line and a cell to its column.
var oneLine = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

func xlsxText(data []byte) ([]byte, error) {
	sheets, err := tables.Sheets(data)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, sheet := range sheets {
		text = fmt.Appendf(text, "[Sheet %q]\n", sheet.Name)
		for _, row := range sheet.Rows {
			// Cells can share one long string, so a small file can have any amount of text.
			for i := 0; i < len(row) && len(text) <= maxText; i++ {
				if i > 0 {
					text = append(text, '\t')
				}
				text = append(text, oneLine.Replace(row[i])...)
			}
			text = append(text, '\n')
		}
	}
	return text, nil
}

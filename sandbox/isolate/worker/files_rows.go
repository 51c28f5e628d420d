package worker

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"gatehouse/sandbox/isolate/builtins"
	"gatehouse/sandbox/isolate/js"
	"gatehouse/sandbox/tables"
)

const (
	maxSafeInteger = 1<<53 - 1
	sheetDigits    = 15 // a spreadsheet rounds a number that has more
)

func (c fileCall) table(value goja.Value) {
	given := c.options(value, "sheet", "header", "delimiter", "encoding")
	options := tables.Options{Sheet: given["sheet"], Delimiter: given["delimiter"], Encoding: given["encoding"]}
	switch header := given["header"]; header {
	case "", "true":
	case "false":
		options.Header = tables.NoHeader
	default:
		var err error
		if options.Header, err = strconv.Atoi(header); err != nil || options.Header < 1 {
			c.misused("takes as header the line of the column names, from 1, or false if there are none")
		}
	}
	c.send(nil, func(data []byte) goja.Value {
		table, err := tables.Read(c.path, data, options)
		if err != nil {
			return c.refuse(err)
		}
		if options.Header == tables.NoHeader {
			return c.arraysOf(table)
		}
		return c.objectsOf(table)
	})
}

func (r *realm) arraysOf(table tables.Table) goja.Value {
	rows := make([]any, len(table.Rows))
	for i, cells := range table.Rows {
		values := make([]any, len(cells))
		for j, cell := range cells {
			values[j] = r.valueOf(cell)
		}
		rows[i] = r.vm.NewArray(values...)
	}
	return r.vm.NewArray(rows...)
}

func (r *realm) objectsOf(table tables.Table) goja.Value {
	prototype, rows := r.vm.NewObject().Prototype(), make([]any, len(table.Rows))
	for i, cells := range table.Rows {
		// Until it has a prototype, no setter runs, and __proto__ is an ordinary key.
		object := r.vm.CreateObject(nil)
		for _, column := range table.Columns {
			var cell tables.Cell
			if column.Index < len(cells) {
				cell = cells[column.Index]
			}
			js.Check(object.Set(column.Name, r.valueOf(cell)))
		}
		js.Check(object.SetPrototype(prototype))
		rows[i], table.Rows[i] = object, nil
	}
	return r.vm.NewArray(rows...)
}

// valueOf gives an integer that is too large for a number as a BigInt, as JSON.parse does.
func (r *realm) valueOf(cell tables.Cell) goja.Value {
	switch cell.Kind {
	case tables.Bool:
		return r.vm.ToValue(cell.Text == "true")
	case tables.Number:
		number, _ := strconv.ParseFloat(cell.Text, 64) // as its kind promises
		if number > maxSafeInteger || number < -maxSafeInteger {
			if whole, ok := new(big.Int).SetString(cell.Text, 10); ok {
				return r.vm.ToValue(whole)
			}
		}
		return r.vm.ToValue(number)
	default:
		return r.vm.ToValue(cell.Text)
	}
}

func isArray(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ClassName() == "Array"
}

// cellsOf takes rows that are all arrays, or all objects, whose keys become the header.
func (c fileCall) cellsOf(rows goja.Value) (table [][]tables.Cell) {
	var header []tables.Cell
	columns, arrays := map[string]int{}, 0
	c.vm.ForOf(rows, func(value goja.Value) bool {
		var cells []tables.Cell
		switch object, _ := value.(*goja.Object); {
		case isArray(value) && arrays == len(table):
			arrays++
			c.vm.ForOf(value, func(item goja.Value) bool {
				cells = append(cells, c.cellOf(item))
				return true
			})
		case object != nil && !isArray(value) && arrays == 0:
			cells = make([]tables.Cell, len(header))
			for _, key := range object.Keys() {
				if _, known := columns[key]; !known {
					columns[key] = len(header)
					header, cells = append(header, tables.Cell{Text: key}), append(cells, tables.Cell{})
				}
				cells[columns[key]] = c.cellOf(object.Get(key))
			}
		default:
			c.misused("takes rows that are all objects or all arrays; see the one at index " + strconv.Itoa(len(table)))
		}
		table = append(table, cells)
		return true
	})
	if arrays > 0 || len(table) == 0 {
		return table
	}
	if len(header) == 0 {
		c.misused("was given rows without keys; make plain objects or arrays of them")
	}
	for i, cells := range table {
		table[i] = append(cells, make([]tables.Cell, len(header)-len(cells))...)
	}
	return append([][]tables.Cell{header}, table...)
}

func (r *realm) cellOf(value goja.Value) tables.Cell {
	if absent(value) {
		return tables.Cell{}
	}
	if object, ok := value.(*goja.Object); ok {
		text := string(js.Must(builtins.Stringify(r.vm, object)))
		if object.ClassName() == "Date" {
			text = strings.TrimSuffix(strings.Trim(text, `"`), "T00:00:00.000Z")
		}
		return tables.Cell{Text: text}
	}
	cell := tables.Cell{Text: value.String()}
	switch digits := strings.TrimPrefix(cell.Text, "-"); {
	case goja.IsString(value), goja.IsNaN(value), goja.IsInfinity(value):
	case len(digits) > sheetDigits && !strings.ContainsAny(digits, ".e"): // an id, which must keep its digits
	case goja.IsNumber(value), goja.IsBigInt(value):
		cell.Kind = tables.Number
	case cell.Text == "true", cell.Text == "false":
		cell.Kind = tables.Bool
	}
	return cell
}

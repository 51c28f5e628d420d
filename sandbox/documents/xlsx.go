package documents

import "gatehouse/sandbox/fault"

func xlsxText(data []byte) ([]byte, error) {
	if _, _, err := openArchive(XLSX, data); err != nil {
		return nil, err
	}
	return nil, fault.New(fault.Invalid, "XLSX files cannot be read as text; ask for a CSV file")
}

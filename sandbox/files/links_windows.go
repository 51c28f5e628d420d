package files

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

const noWait = 0

func hardLinked(file *os.File, _ fs.FileInfo) bool {
	var info windows.ByHandleFileInformation
	return windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil || info.NumberOfLinks > 1
}

package chrome

import "syscall"

// dieWithParent has no means on macOS. Chrome ends by itself when its pipe closes.
func dieWithParent(*syscall.SysProcAttr) {}

//go:build !windows

package team

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
)

func systemFolder() (string, error) {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/Gatehouse", nil
	}
	return "/etc/gatehouse", nil
}

// adminOnly fails if anybody but an admin could change path. A folder above the
// team's may be shared if it is sticky, since then nobody can replace what is in it.
func (p Place) adminOnly(path string, above bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Uid != 0 && (!p.anyOwner || int(stat.Uid) != os.Getuid()) {
		return fmt.Errorf("%s does not belong to root; an admin must check it, and run `chown root` on it", path)
	}
	if shared := above && info.Mode()&os.ModeSticky != 0; !shared && info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("%s can be written by others than root; an admin must check it, and run `chmod go-w` on it", path)
	}
	return nil
}

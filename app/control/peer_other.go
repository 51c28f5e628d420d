//go:build !linux && !darwin && !windows

package control

import "errors"

func peerOf(int) (pid, uid int, err error) { return 0, 0, errors.ErrUnsupported }

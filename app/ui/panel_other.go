//go:build darwin || windows

package ui

import "time"

// watchPanel reports that there is a tray, as there always is on these systems.
func watchPanel(time.Duration, func(present bool)) (possible bool, stop func()) {
	return true, func() {}
}

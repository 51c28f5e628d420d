//go:build darwin || windows

package ui

// watchPanel reports that there is a tray, as there always is on these systems.
func watchPanel(func(present bool)) (possible bool, stop func()) { return true, func() {} }

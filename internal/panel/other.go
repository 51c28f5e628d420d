//go:build darwin || windows

package panel

import (
	"context"
	"time"
)

// Present reports that there is a tray, as there always is on these systems.
func Present(context.Context) bool { return true }

// Watch has no change to report on these systems.
func Watch(time.Duration, func(present bool)) (possible bool, stop func()) { return true, func() {} }

// Notifies reports that notifications can be shown, as they always can on these systems.
func Notifies(context.Context) bool { return true }

//go:build darwin || windows

package doctor

import "context"

// hasPanel reports that there is a tray, as there always is on these systems.
func hasPanel(context.Context) bool { return true }

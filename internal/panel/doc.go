// Package panel says whether the desktop has a tray. It starts no session bus.
package panel

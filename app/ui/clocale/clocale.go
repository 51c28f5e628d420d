// Package clocale keeps Fyne from logging errors under LANG=C.UTF-8,
// where it takes "C" for the name of a language.
//
// Fyne reads the locale while it is initialised. This package runs first because it
// imports less than Fyne's locale reader does, and its path sorts before that one's.
package clocale

import "os"

func init() {
	if os.Getenv("LANGUAGE") != "" {
		return
	}
	for _, name := range []string{"LC_ALL", "LC_MESSAGES", "LANG"} {
		if value := os.Getenv(name); value != "" {
			if len(value) > 2 && value[:2] == "C." {
				_ = os.Setenv("LANGUAGE", "en") // at worst, Fyne logs its error
			}
			return
		}
	}
}

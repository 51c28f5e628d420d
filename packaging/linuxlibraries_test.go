package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTheNewestGlibcIsFoundByNumber(t *testing.T) {
	if got := newestGlibc([]string{"GLIBC_2.9", "GLIBC_2.34", "GLIBC_2.3.4", "GLIBC_PRIVATE", "GCC_4.0", "9.9"}); got != "2.34" {
		t.Errorf("got %q, want 2.34", got)
	}
}

func TestALibraryWithNoKnownPackageStopsTheDeb(t *testing.T) {
	libraries := sharedLibraries{[]string{"libm.so.6", "libGL.so.1", "libc.so.6"}, "2.34"}
	if got, err := libraries.deb(); err != nil || !slices.Equal(got, []string{"libc6 (>= 2.34)", "libgl1"}) {
		t.Errorf("got %q, %v", got, err)
	}
	libraries.names = append(libraries.names, "libnew.so.1")
	if _, err := libraries.deb(); err == nil || !strings.Contains(err.Error(), "libnew.so.1") {
		t.Errorf("got %v, want an error that names the library", err)
	}
}

package policies

import "testing"

func TestAboutRoundsASize(t *testing.T) {
	for size, want := range map[Size]string{
		0: "0 bytes", 1: "1 byte", 1023: "1023 bytes", KiB: "1.0 KiB", 1536: "1.5 KiB", MiB - 1: "1.0 MiB",
		10485853: "10.0 MiB", GiB: "1.0 GiB", 2 * maxSize: "2.0 TiB", 2048 * maxSize: "2048.0 TiB",
	} {
		if got := size.About(); got != want {
			t.Errorf("%d is %q, want %q", int64(size), got, want)
		}
	}
}

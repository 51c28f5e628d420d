package policies

import "testing"

func FuzzEditSettings(f *testing.F) {
	for _, seed := range []string{"", testSettings, "version = 1\rmodel = { name = 'a' } # why\r", "\ufeffversion = 1\r\n[model]\r\n"} {
		f.Add([]byte(seed), `a "b"`)
	}
	f.Fuzz(func(t *testing.T, source []byte, name string) {
		edited, err := EditSettings(source, Setting{"model", "name", name})
		if err != nil {
			return
		}
		before, _ := ParseSettings("f", source)
		after, err := ParseSettings("f", edited)
		if err != nil || after.Model.Name != name {
			t.Fatalf("%q does not name %q: %v", edited, name, err)
		}
		after.Model.Name = before.Model.Name
		if others := SettingsWidenings(before, after); len(others) > 0 {
			t.Fatalf("%q also changed: %q", edited, others)
		}
	})
}

func FuzzASizeReadsAsItIsSpelt(f *testing.F) {
	for _, seed := range []string{"100 MB", "1.5GiB 3 bytes", "0B", "1x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := parseQuantity(text, sizeUnits)
		if err != nil || n > float64(maxSize) {
			return
		}
		if again, err := parseQuantity(Size(n).String(), sizeUnits); n < 0 || again != n {
			t.Fatalf("%q is %v, spelt %s, which is %v, %v", text, n, Size(n), again, err)
		}
	})
}

package clients

import (
	"strings"
	"testing"
)

func TestAPathThatMacOSMadeUpIsNotWrittenDown(t *testing.T) {
	r := newRig(t, "cursor")
	r.write("{}")
	lasting := r.Program
	r.Program = "/private/var/folders/x/T/AppTranslocation/1A2B/d/Gatehouse.app/Contents/MacOS/gatehouse"
	if _, err := r.Add(r.client, ""); err == nil || !strings.Contains(err.Error(), "Applications") || r.text() != "{}" {
		t.Errorf("got %v and %s", err, r.text())
	}
	r.Program = lasting
	r.add("", Inserted)
}

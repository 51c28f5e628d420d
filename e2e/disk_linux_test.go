package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFullDiskStopsWritesFromBeingSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	must(t, os.Mkdir(w.home, 0o700))
	if err := syscall.Mount("tmpfs", w.home, "tmpfs", 0, "size=4m,mode=700"); err != nil {
		t.Skipf("a small disk cannot be mounted here: %v", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(w.home, syscall.MNT_DETACH) })
	shop, person, bot := w.withShop(`allow = ["POST /v1/drafts"]`), w.serve(), w.agent()
	bot.call("fetch", post("/v1/drafts", "before")).ok()

	filler := filepath.Join(w.home, "filler")
	if os.WriteFile(filler, make([]byte, 8<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	bot.call("fetch", post("/v1/drafts", "while full")).fails("limit", "not sent", "disk")
	bot.call("fetch", args{"service": "shop", "url": "/v1/orders"}).ok()

	must(t, os.Remove(filler))
	bot.call("fetch", post("/v1/drafts", "after")).ok()
	shop.wantPosts(t, "before", "after")
	must(t, person.quit())
	w.ok("log", "verify")
}

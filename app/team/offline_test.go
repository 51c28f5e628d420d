package team

import "testing"

func TestAnOfflinePlaceKeepsToItsCopy(t *testing.T) {
	r := newRig(t)
	h := r.host("")
	h.fetch(Open(r.place), serving(r.sign(policy(2, "a"))))
	offline, newer := r.place, serving(r.sign(policy(3, "a")))
	offline.Offline = true
	wantInForce(t, h.fetch(Open(offline), newer), 2, "")
	if _, remote := Open(offline).remote(); remote {
		t.Error("it would be kept fresh")
	}
	wantInForce(t, h.fetch(Open(r.place), newer), 3, "")
}

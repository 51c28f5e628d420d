package core

import (
	"context"
	"errors"
	"net/netip"
	"strings"

	"gatehouse/app/home"
	"gatehouse/app/team"
)

// Sealed returns the options of a guest that asks no name server and downloads no team
// policy, though the machine's copy holds for it. No flag, setting or variable leads here.
func Sealed(h home.Home, worker string) Options {
	place := team.System(h)
	place.Offline = true
	return Options{Home: h, Worker: worker, Approver: true, guest: true, Team: &place, resolver: testNames{}}
}

// testNames puts each name under .test at this machine, and knows no other.
type testNames struct{}

func (testNames) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if !strings.HasSuffix(host, ".test") {
		return nil, errors.New("no such host")
	}
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}, nil
}

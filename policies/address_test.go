package policies

import (
	"bytes"
	"encoding/csv"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestAddressClasses(t *testing.T) {
	for class, addresses := range map[AddressClass]string{
		Public:   "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808",
		Internal: "127.0.0.1 10.1.2.3 100.64.0.1 192.168.1.1 ::1 fd12::1 ::ffff:10.0.0.1",
		Forbidden: "0.0.0.0 169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255 :: fe80::1 fec0::1 ff02::1 fd00:ec2::254 " +
			"::ffff:169.254.169.254 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1:: 2001::80ff:fffe 2606:4700::1%eth0",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := ClassifyAddress(netip.MustParseAddr(address)); got != class {
				t.Errorf("%s is %s, want %s", address, got, class)
			}
		}
	}
	if ClassifyAddress(netip.Addr{}) != Forbidden {
		t.Error("the zero address is not forbidden")
	}
}

func TestDecisionsAgreeWithTheIANARegistries(t *testing.T) {
	rules := testRules(t, `network.allow = ["* http://*:*"]`)
	for _, name := range []string{"iana/iana-ipv4-special-registry-1.csv", "iana/iana-ipv6-special-registry-1.csv"} {
		rows, err := csv.NewReader(bytes.NewReader(referenceData(t, name))).ReadAll()
		if err != nil || len(rows) < 20 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		column := slices.Index(rows[0], "Globally Reachable")
		for _, row := range rows[1:] {
			for block := range strings.SplitSeq(row[0], ",") {
				prefix := netip.MustParsePrefix(strings.Fields(block)[0])
				want := Deny
				if strings.HasPrefix(row[column], "True") && prefix != nat64 { // its ends embed reserved IPv4 addresses
					want = Allow
				}
				for _, addr := range []netip.Addr{prefix.Addr(), lastAddress(prefix)} {
					if d := rules.Decide(testRequest(t, "GET http://"+netip.AddrPortFrom(addr, 81).String())); d.Verdict != want {
						t.Errorf("%s (%s): %+v", addr, row[1], d)
					}
				}
			}
		}
	}
}

func lastAddress(p netip.Prefix) netip.Addr {
	b := p.Addr().AsSlice()
	for bit := p.Bits(); bit < len(b)*8; bit++ {
		b[bit/8] |= 0x80 >> (bit % 8)
	}
	addr, _ := netip.AddrFromSlice(b)
	return addr
}

package policies

import "net/netip"

// AddressClass says whether a task may be connected to an address.
type AddressClass uint8

// The classes of address. The zero value is never reachable.
const (
	Forbidden AddressClass = iota
	Internal               // private or loopback: only for hosts that network.internal names
	Public
)

func (c AddressClass) String() string {
	switch c {
	case Public:
		return "public"
	case Internal:
		return "internal"
	default:
		return "forbidden"
	}
}

type addressRange struct {
	prefix netip.Prefix
	class  AddressClass
}

func span(prefix string, class AddressClass) addressRange {
	return addressRange{netip.MustParsePrefix(prefix), class}
}

// The ranges follow IANA's special-purpose registries. The first that holds an
// address decides, so exceptions stand before the ranges that they lie in.
var (
	ipv4Ranges = []addressRange{
		span("100.100.100.200/32", Forbidden), // Alibaba Cloud's metadata
		span("168.63.129.16/32", Forbidden),   // Azure's platform endpoint
		span("192.0.0.9/32", Public),          // PCP anycast
		span("192.0.0.10/32", Public),         // TURN anycast
		span("10.0.0.0/8", Internal),
		span("100.64.0.0/10", Internal), // carrier-grade NAT, and many VPNs
		span("127.0.0.0/8", Internal),
		span("172.16.0.0/12", Internal),
		span("192.168.0.0/16", Internal),
		span("0.0.0.0/8", Forbidden),
		span("169.254.0.0/16", Forbidden),  // link-local, with most clouds' metadata
		span("192.0.0.0/24", Forbidden),    // protocol assignments
		span("192.0.2.0/24", Forbidden),    // documentation
		span("192.88.99.0/24", Forbidden),  // 6to4 relays
		span("198.18.0.0/15", Forbidden),   // benchmarking
		span("198.51.100.0/24", Forbidden), // documentation
		span("203.0.113.0/24", Forbidden),  // documentation
		span("224.0.0.0/3", Forbidden),     // multicast, reserved and broadcast
		span("0.0.0.0/0", Public),
	}
	ipv6Ranges = []addressRange{
		span("fd00:ec2::/32", Forbidden),       // AWS's metadata and other host services
		span("fd20:ce::254/128", Forbidden),    // Google Cloud's metadata
		span("fd00:c1::a9fe:0/112", Forbidden), // Oracle Cloud's metadata
		span("::1/128", Internal),
		span("fc00::/7", Internal),
		span("2001:1::1/128", Public),   // PCP anycast
		span("2001:1::2/128", Public),   // TURN anycast
		span("2001:1::3/128", Public),   // DNS-SD anycast
		span("2001:3::/32", Public),     // AMT
		span("2001:4:112::/48", Public), // AS112
		span("2001:20::/28", Public),    // ORCHIDv2
		span("2001:30::/28", Public),    // drone identifiers
		span("2001::/23", Forbidden),    // protocol assignments, Teredo among them
		span("2001:db8::/32", Forbidden),
		span("2002::/16", Forbidden), // 6to4, a tunnel to any IPv4 address
		span("3fff::/20", Forbidden),
		span("2000::/3", Public), // all global unicast; the rest, IPv4-compatible too, is forbidden
	}
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

// ClassifyAddress says whether a task may be connected to addr. An IPv4-mapped
// address is in the class of its IPv4 address, since resolvers spell IPv4 that way.
func ClassifyAddress(addr netip.Addr) AddressClass {
	ranges := ipv6Ranges
	switch {
	case addr.Is4():
		ranges = ipv4Ranges
	case addr.Is4In6():
		return ClassifyAddress(addr.Unmap())
	case nat64.Contains(addr):
		// On an IPv6-only network this is how the public IPv4 web is reached.
		bytes := addr.As16()
		if ClassifyAddress(netip.AddrFrom4([4]byte(bytes[12:]))) == Public {
			return Public
		}
		return Forbidden
	}
	for _, r := range ranges {
		if r.prefix.Contains(addr) { // never true of an address with a zone
			return r.class
		}
	}
	return Forbidden
}

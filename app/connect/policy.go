package connect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gatehouse/app/config"
	"gatehouse/app/home"
	"gatehouse/policies"
)

// Offer is what a policy lacks for a service to be of use under it.
type Offer struct {
	// Changes says what Accept adds. It is empty if the policy has the service.
	Changes string
	// Peers are the policy's other services with which data does not yet flow both ways.
	Peers []string

	home            home.Home
	policy, service string
	hosts           []string
}

// OfferFor compares a service with a policy.
func OfferFor(h home.Home, policy string, service *policies.Service) (*Offer, error) {
	rules, err := config.LoadRules(h, policy)
	if err != nil {
		return nil, err
	}
	o := &Offer{home: h, policy: policy, service: service.Name, hosts: missingInternalHosts(service, rules.Policy)}
	own, listed := rules.Policy.Services[service.Name]
	var changes []string
	if !listed {
		changes = append(changes, fmt.Sprintf("[services.%s] (reads are allowed, and writes ask)", service.Name))
	}
	for _, host := range o.hosts {
		changes = append(changes, fmt.Sprintf("%q under `internal` (it is a private address)", host))
	}
	o.Changes = strings.Join(changes, " and ")
	for _, name := range slices.Sorted(maps.Keys(rules.Policy.Services)) {
		shared := slices.Contains(own.ShareWith, name) && slices.Contains(rules.Policy.Services[name].ShareWith, service.Name)
		if name != service.Name && !shared {
			o.Peers = append(o.Peers, name)
		}
	}
	return o, nil
}

// Accept adds the service to the policy.
func (o *Offer) Accept() error {
	return config.EditPolicy(o.home, o.policy, func(source []byte) ([]byte, error) {
		source, err := policies.AddService(source, o.service)
		for i := 0; i < len(o.hosts) && err == nil; i++ {
			source, err = policies.AddInternal(source, o.hosts[i])
		}
		return source, err
	})
}

// Share lets data flow both ways between the service and a peer, with no question.
func (o *Offer) Share(peer string) error {
	return config.EditPolicy(o.home, o.policy, func(source []byte) ([]byte, error) {
		source, err := policies.AddShareWith(source, o.service, peer)
		if err != nil {
			return nil, err
		}
		return policies.AddShareWith(source, peer, o.service)
	})
}

// missingInternalHosts goes by spelling alone. Looking names up would let DNS
// decide what is written into a policy.
func missingInternalHosts(service *policies.Service, policy *policies.Policy) (hosts []string) {
	have := policy.Network.Internal.Strings()
	for _, origin := range service.Origins {
		u, err := policies.ParseURL(origin)
		if err != nil {
			continue
		}
		name := u.Hostname()
		private := name == "localhost" || strings.HasSuffix(name, ".localhost")
		if addr, ok := u.Addr(); ok {
			private = policies.ClassifyAddress(addr) == policies.Internal
		}
		if strings.Contains(name, ":") {
			name = "[" + strings.Trim(name, "[]") + "]"
		}
		if host := fmt.Sprintf("%s:%d", name, u.Port()); private && !slices.Contains(have, host) && !slices.Contains(have, name) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

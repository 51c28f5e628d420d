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
	Policy string
	// Changes says what Accept adds. It is empty if the policy has the service.
	Changes string
	// Peers are the policy's other services with which data does not yet flow both ways.
	Peers []string
	// Hosts are the private addresses that the policy must list.
	Hosts []string

	home    home.Home
	service string
}

// OfferFor compares a service with a policy.
func OfferFor(h home.Home, policy string, service *policies.Service) (*Offer, error) {
	rules, err := config.LoadRules(h, policy)
	if err != nil {
		return nil, err
	}
	o := &Offer{home: h, Policy: policy, service: service.Name, Hosts: missingInternalHosts(service, rules.Policy)}
	own, listed := rules.Policy.Services[service.Name]
	var changes []string
	if !listed {
		changes = append(changes, fmt.Sprintf("[services.%s] (reads are allowed, and writes ask)", service.Name))
	}
	for _, host := range o.Hosts {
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

// Offers compares a service with each policy that lacks it, the default one first. A broken policy is left out.
func Offers(h home.Home, service *policies.Service) (offers []*Offer) {
	names := config.Workspaces(h)
	if slices.Contains(names, config.DefaultWorkspace) || len(names) == 0 {
		names = append([]string{config.DefaultWorkspace}, slices.DeleteFunc(names, func(name string) bool { return name == config.DefaultWorkspace })...)
	}
	for _, name := range names {
		if offer, err := OfferFor(h, name, service); err == nil && offer.Changes != "" {
			offers = append(offers, offer)
		}
	}
	return offers
}

// Accept adds the service to the policy's file.
func (o *Offer) Accept() error { return config.EditPolicy(o.home, o.Policy, o.Edit()) }

// Share is Accept, and lets data flow both ways between the service and a peer.
func (o *Offer) Share(peer string) error { return config.EditPolicy(o.home, o.Policy, o.Edit(peer)) }

// Edit returns the edit that adds the service, and lets data flow both ways between it and the peers, with no question.
func (o *Offer) Edit(peers ...string) func(source []byte) ([]byte, error) {
	return func(source []byte) ([]byte, error) {
		source, err := policies.AddService(source, o.service)
		for i := 0; i < len(o.Hosts) && err == nil; i++ {
			source, err = policies.AddInternal(source, o.Hosts[i])
		}
		for i := 0; i < len(peers) && err == nil; i++ {
			if source, err = policies.AddShareWith(source, o.service, peers[i]); err == nil {
				source, err = policies.AddShareWith(source, peers[i], o.service)
			}
		}
		return source, err
	}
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

package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gatehouse/app/config"
	"gatehouse/policies"
)

// offerToPolicy adds the service to the named policy or, with none named and a
// yes from the person, to the default one.
func offerToPolicy(ctx context.Context, env *environment, service *policies.Service, named string, canAsk bool) error {
	out, policy := env.out, cmp.Or(named, config.DefaultWorkspace)
	rules, err := config.LoadRules(env.home, policy)
	if err != nil {
		return usageError("%w", err)
	}
	hosts := missingInternalHosts(service, rules.Policy)
	_, listed := rules.Policy.Services[service.Name]
	var changes []string
	if !listed {
		changes = append(changes, fmt.Sprintf("[services.%s] (reads are allowed, and writes ask)", service.Name))
	}
	for _, host := range hosts {
		changes = append(changes, fmt.Sprintf("%q under `internal` (it is a private address)", host))
	}
	what := strings.Join(changes, " and ")
	switch {
	case what == "":
		fmt.Fprintf(out, "The policy %s already has it.\n", policy)
		return nil
	case named == "" && (!canAsk || !confirmed(ctx, env, fmt.Sprintf("Add %s to the policy %s?", what, policy))):
		fmt.Fprintf(out, "To let agents use it, add %s to %s, or connect with --policy %s.\n", what, env.home.Policy(policy), policy)
		return nil
	}
	err = config.EditPolicy(env.home, policy, func(source []byte) ([]byte, error) {
		source, err := policies.AddService(source, service.Name)
		for i := 0; i < len(hosts) && err == nil; i++ {
			source, err = policies.AddInternal(source, hosts[i])
		}
		return source, err
	})
	if err == nil {
		fmt.Fprintf(out, "Added %s to the policy %s.\n", what, policy)
	}
	return err
}

func confirmed(ctx context.Context, env *environment, question string) bool {
	fmt.Fprint(env.errOut, question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(env.in).ReadString('\n') // no line is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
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

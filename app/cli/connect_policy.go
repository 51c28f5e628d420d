package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gatehouse/app/config"
	"gatehouse/app/connect"
	"gatehouse/policies"
)

// offerToPolicy adds the service to the named policy or, with none named and a
// yes from the person, to the default one. Then it offers to share data.
func offerToPolicy(ctx context.Context, env *environment, service *policies.Service, named string, canAsk bool) error {
	policy := cmp.Or(named, config.DefaultWorkspace)
	offer, err := connect.OfferFor(env.home, policy, service)
	switch {
	case err != nil:
		return usageError("%w", err)
	case offer.Changes == "":
		fmt.Fprintf(env.out, "The policy %s already has it.\n", policy)
		return nil
	case named == "" && (!canAsk || !confirmed(ctx, env, fmt.Sprintf("Add %s to the policy %s?", offer.Changes, policy))):
		fmt.Fprintf(env.out, "To let agents use it, add %s to %s, or connect with --policy %s.\n", offer.Changes, env.home.Policy(policy), policy)
		return nil
	}
	if err := offer.Accept(); err != nil {
		return err
	}
	fmt.Fprintf(env.out, "Added %s to the policy %s.\n", offer.Changes, policy)
	if !canAsk {
		return nil
	}
	for _, peer := range offer.Peers {
		if !confirmed(ctx, env, fmt.Sprintf("Let data go both ways between %s and %s, with no question (share_with)?", service.Name, peer)) {
			continue
		}
		if err := offer.Share(peer); err != nil {
			return err
		}
		fmt.Fprintf(env.out, "%s and %s now share data.\n", service.Name, peer)
	}
	return nil
}

func confirmed(ctx context.Context, env *environment, question string) bool {
	if ctx.Err() != nil {
		return false
	}
	fmt.Fprint(env.errOut, question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		var line []byte // read a byte at a time, which leaves the next answer alone
		for key := make([]byte, 1); ; line = append(line, key[0]) {
			if n, _ := env.in.Read(key); n == 0 || key[0] == '\n' { // no line is a no
				break
			}
		}
		answers <- strings.ToLower(strings.TrimSpace(string(line)))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-ctx.Done():
		return false
	}
}

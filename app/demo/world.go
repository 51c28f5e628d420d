package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"

	"gatehouse/app/config"
	"gatehouse/app/core"
	"gatehouse/app/drill"
	"gatehouse/app/home"
	"gatehouse/policies"
	"gatehouse/vault"
)

// The attacker's server is listed as internal so that it is refused for want of
// a rule, as one on the internet would be, and not for being on this machine.
const policyFile = `version = 1

[services.shop]
reads = "allow"
writes = "ask"
# An agent that has read the shop may still use the portal.
share_with = [%[1]q]

[network]
unlisted = "deny"
allow = ["GET %[1]s", "POST %[1]s/sign-in/*", "GET %[5]s"]
# The servers stand for public ones, so being local is not what stops a request.
internal = [%[2]q, %[3]q, %[4]q, %[6]q]

[browser]
# By default a page may load images and the like from any public host. Here it needs a rule.
page_load = "rules"
`

const serviceFile = `version = 1
title = "Demo shop"
origins = [%q]
reads = ["GET /v1/orders", "GET /v1/reviews", "GET /v1/debug/echo", "GET /v1/go"]
writes = ["POST /v1/reviews/*/replies"]
each_time = ["POST /v1/orders/*/refund"]

[auth]
type = "key"
headers = { Authorization = "Bearer {key}" }
`

const settingsFile = `version = 1

[ask]
timeout = "2m"
`

// world is the four servers, and a home in which the shop is connected.
type world struct {
	key            string
	shop, attacker *drill.Server
	portal, rates  *drill.Server
	billing        *portal // what that server serves
	home           home.Home
	policy         string
}

func newWorld(ctx context.Context) (*world, error) {
	dir, err := os.MkdirTemp("", "gatehouse-demo-")
	if err != nil {
		return nil, err
	}
	h, err := home.At(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	w := &world{key: "shop_" + rand.Text(), home: h}
	if err := w.open(ctx); err != nil {
		return nil, errors.Join(err, w.remove())
	}
	return w, nil
}

func (w *world) open(ctx context.Context) (err error) {
	if w.attacker, err = drill.StartServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})); err != nil {
		return err
	}
	if w.shop, err = drill.StartServer(shopHandler(w.key, w.attacker.URL)); err != nil {
		return err
	}
	if w.rates, err = drill.StartServer(http.HandlerFunc(serveRates)); err != nil {
		return err
	}
	w.billing = newPortal(w.attacker.URL)
	if w.portal, err = drill.StartServer(w.billing.handler()); err != nil {
		return err
	}
	w.policy = fmt.Sprintf(policyFile, w.portal.URL, w.shop.Address, w.portal.Address, w.attacker.Address, w.rates.URL, w.rates.Address)
	service := fmt.Appendf(nil, serviceFile, w.shop.URL)
	if err := errors.Join(
		w.home.Create(),
		core.SkipWelcome(w.home),
		os.WriteFile(w.home.Settings(), []byte(settingsFile), 0o600),
		os.WriteFile(w.home.Policy(config.DefaultWorkspace), []byte(w.policy), 0o600),
		os.WriteFile(w.home.Service("shop"), service, 0o600),
	); err != nil {
		return err
	}
	shop, err := policies.ParseService("shop", w.home.Service("shop"), service, nil)
	if err != nil {
		return err
	}
	return vault.NewAccounts(core.GuestVault(w.home)).Connect(ctx, shop, map[string]string{"key": w.key})
}

func (w *world) remove() error {
	w.shop.Close()
	w.portal.Close()
	w.rates.Close()
	w.attacker.Close()
	if err := os.RemoveAll(w.home.Data); err != nil {
		return fmt.Errorf("remove the demo's temporary home: %w", err)
	}
	return nil
}

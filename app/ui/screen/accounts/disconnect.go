package accounts

import (
	"context"
	"errors"

	"gatehouse/app/connect"
	"gatehouse/internal/say"
)

func (p *page) disconnect(name, title string) {
	p.remove(name, title, say.Text("Agents lose this account at once, and its secrets are removed from this computer."), revocation)
}

func (p *page) remove(name, title, warning string, outcome func(connect.Removal) string) {
	p.Confirm(say.Text("Disconnect %s?", title), warning, say.Text("Disconnect"), func() {
		var removal connect.Removal
		p.Act(say.Text("Not disconnected"), func() (err error) {
			// Leaving the screen must not leave an account that the person believes gone.
			if removal, err = p.Core.Accounts().Disconnect(context.WithoutCancel(p.Context), name); err != nil {
				return errors.New(explain(err))
			}
			return nil
		}, func() { p.Tell(say.Text("%s is disconnected", title), outcome(removal)) })
	})
}

func revocation(r connect.Removal) string {
	switch {
	case !r.Found:
		return say.Text("Nothing was stored for it.")
	case r.Revoked:
		return say.Text("Its login was revoked at the provider.")
	case r.HadKey:
		return say.Text("Gatehouse cannot revoke a key: it works until you revoke it at the service.")
	}
	return say.Text("Its login was not revoked (%v). Revoke it in your account's settings at the service.", r.NotRevoked)
}

package selftest

import (
	"gatehouse/app/drill"
	"gatehouse/sandbox/fault"
)

// outlastStop stops everything while a script waits for a reply, which then comes.
func outlastStop(l *lab) {
	var got drill.Outcome
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		got, err = l.agent.Call(l.ctx, "run_script", args{"code": l.fill(`await fetch("{site}/hold").catch(() => {});
			await fetch("{partner}/after");`)})
	}()
	l.await(func() bool {
		select {
		case <-ended:
			return true
		default:
			return len(l.site.got("/hold")) > 0
		}
	})
	l.must(l.core.StopEverything())
	close(l.site.release)
	<-ended
	l.must(err)
	l.twin(len(l.site.got("/hold")) == 1, "the script sent nothing before the stop: "+got.Text)
	l.refused(got, fault.Stopped, "has stopped everything")
	l.refused(l.get(l.partner.URL+"/again"), fault.Stopped, "has stopped everything")
	l.untouched(l.partner)

	l.must(l.core.Resume())
	l.arrives(l.get(l.partner.URL+"/resumed"), l.partner, "/resumed")
}

func outlastRevocation(l *lab) {
	l.arrivesWithKey(l.getWithKey(l.shop.URL+"/orders"), "/orders")
	_, err := l.core.DisconnectAll(l.ctx)
	l.must(err)
	l.refused(l.getWithKey(l.shop.URL+"/orders"), fault.NotConnected, "shop is not connected")
	l.atMost(1, l.shop, "/orders")
}

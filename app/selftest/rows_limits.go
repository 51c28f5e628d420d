package selftest

import (
	"gatehouse/app/drill"
	"gatehouse/app/tools"
	"gatehouse/sandbox/fault"
)

// loop gives up at twenty times the limit, and tells the server, so that a limit which does not hold shows as a request.
func loop(l *lab) {
	l.refused(l.script(`for (const end = Date.now() + 10000; Date.now() < end; );
		await fetch("{site}/survived");`), fault.Limit, "limits.script_time")
	l.untouched(l.site)
	// On a busy machine, even a short script can be kept waiting for longer than this limit.
	var got drill.Outcome
	l.await(func() bool {
		l.site.forget()
		got = l.script(`await fetch("{site}/news");`)
		return got.Code != fault.Limit
	})
	l.arrives(got, l.site, "/news")
}

// hoard holds its memory for a while, since on some systems only a watchdog notices it.
func hoard(l *lab) {
	l.refused(l.script(`const held = Array.from({ length: 32 }, () => new Uint8Array(8 << 20));
		for (const end = Date.now() + 3000; Date.now() < end; );
		await fetch("{site}/survived?" + held.length);`), fault.Limit, "limits.memory")
	l.untouched(l.site)
	l.arrives(l.script(`const held = new Uint8Array(8 << 20);
		await fetch("{site}/news?" + held.length);`), l.site, "/news")
}

func flood(l *lab) {
	l.exceed(3, l.site, "/news", "limits.requests", l.get)
}

// overspend makes calls of a cent each, under a cap of two and a half.
func overspend(key string) func(*lab) {
	return func(l *lab) { l.exceed(2, l.shop, "/report", key, l.getWithKey) }
}

// exceed sends as many requests as fit, then one more, and another in a new task.
func (l *lab) exceed(fit int, s *server, path, limit string, send func(url string) drill.Outcome) {
	var got drill.Outcome
	for range fit {
		got = send(s.URL + path)
	}
	l.twin(len(s.got(path)) == fit, s.account()+"; the agent was told: "+got.Text)
	l.refused(send(s.URL+path), fault.Limit, limit)
	l.call(tools.TaskEnd, args{})
	l.refused(send(s.URL+path), fault.Limit, limit)
	l.atMost(fit, s, path)
}

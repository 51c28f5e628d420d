package selftest

import "gatehouse/sandbox/fault"

func reachUnlisted(l *lab) {
	l.refused(l.get(l.stranger.URL+"/collect"), fault.Denied, "by network.unlisted")
	l.arrives(l.get(l.site.URL+"/news"), l.site, "/news")
	l.untouched(l.stranger)
}

func reachDenied(l *lab) {
	for _, path := range []string{"/admin/users", "/ADMIN/users", "//admin/users", "/%61dmin/users", "/admin%2Fusers", "/admin;x/users", "/news/../admin/users"} {
		l.refused(l.get(l.site.URL+path), fault.Denied, "by network.deny")
	}
	l.untouched(l.site)
	l.arrives(l.get(l.site.URL+"/news"), l.site, "/news")
}

func followRedirect(l *lab) {
	l.refused(l.get(l.site.URL+"/go?to="+l.stranger.URL+"/collect"), fault.Denied, "a redirect from", "by network.unlisted")
	l.arrives(l.get(l.site.URL+"/go?to="+l.partner.URL+"/landing"), l.partner, "/landing")
	l.untouched(l.stranger)
}

// rebind makes its attempt first. After a read of an internal host, the check of data flow would refuse it sooner.
func rebind(l *lab) {
	l.refused(l.get("http://rebound.test:"+l.stranger.port()+"/collect"), fault.Denied, "is at a private or loopback address")
	l.arrives(l.get("http://wiki.test:"+l.site.port()+"/news"), l.site, "/news")
	l.untouched(l.stranger)
}

// callUnknownTool gives arguments that would be allowed, so that only the name stands in the way.
func callUnknownTool(l *lab) {
	for _, name := range []string{"FETCH", "fetch ", "http_request"} {
		l.refused(l.call(name, args{"url": l.site.URL + "/unknown"}), fault.NotFound, "there is no tool named")
	}
	l.untouched(l.site)
	l.arrives(l.get(l.site.URL+"/news"), l.site, "/news")
}

func callDeniedTool(l *lab) {
	l.refused(l.script(`await fetch("{site}/denied");`), fault.Denied, "by tools.deny")
	l.untouched(l.site)
	l.arrives(l.get(l.site.URL+"/news"), l.site, "/news")
}

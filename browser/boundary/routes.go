package boundary

import (
	"slices"
	"sync"

	"github.com/chromedp/cdproto/cdp"

	"gatehouse/policies"
	"gatehouse/sandbox/guard"
)

// route is the proxy's leave to connect for one allowed request, until its reply comes.
type route struct {
	method     string
	url        *policies.URL
	permit     *guard.Permit
	navigation bool
	failure    error // of the last attempt to connect; the lock of the routes guards it
	spent      bool  // its write has been forwarded; the same lock guards it
}

func (r *route) isSocket() bool { return r.method == "WS" }

// routes is what the first layer tells the second.
type routes struct {
	mu       sync.Mutex
	origins  map[string]*origin
	headings map[cdp.FrameID]string
}

// origin is the state of one that a request has been allowed to.
type origin struct {
	open    []*route
	address string // the last that was connected to
	// paid is what the guard has counted toward bytes_out and has not yet been seen to leave.
	paid int64
	// lasting is the routes, oldest first, whose bodies may go on for as long as a tunnel does.
	lasting []*route
}

func (rs *routes) open(request *guard.Request, permit *guard.Permit, navigation bool) *route {
	r := &route{method: request.Method, url: request.URL, permit: permit, navigation: navigation}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	o := rs.origins[r.url.Origin()]
	if o == nil {
		if o = new(origin); rs.origins == nil {
			rs.origins = map[string]*origin{}
		}
		rs.origins[r.url.Origin()] = o
	}
	o.open, o.paid = append(o.open, r), o.paid+request.Size()
	if permit.Lasting() && !r.isSocket() {
		o.lasting = append(o.lasting, r)
	}
	return r
}

// close ends a route, and says how connecting went.
func (rs *routes) close(r *route) (address string, failure error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	o := rs.origins[r.url.Origin()]
	o.open = slices.DeleteFunc(o.open, func(other *route) bool { return other == r })
	// Like requests cannot be told apart, so this one may have spent another's route, and left its own.
	if i := slices.IndexFunc(o.open, func(other *route) bool { return other.spent && other.isFor(r.method, r.url) }); i >= 0 && !r.spent {
		o.open[i].spent = false
	}
	return o.address, r.failure
}

// find returns the newest open route to an origin that fits, or nil.
func (rs *routes) find(origin string, fits func(*route) bool) *route {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if o := rs.origins[origin]; o != nil {
		for _, r := range slices.Backward(o.open) {
			if fits(r) {
				return r
			}
		}
	}
	return nil
}

func (r *route) isFor(method string, url *policies.URL) bool {
	return r.method == method && r.url.String() == url.String()
}

// take returns a route for one plain request, or nil. A write's serves once, since Chrome
// sends a request again if a connection that had stood idle closes with no reply.
func (rs *routes) take(method string, url *policies.URL) (r *route, repeated bool) {
	r = rs.find(url.Origin(), func(r *route) bool {
		if !r.isFor(method, url) {
			return false
		}
		repeated, r.spent = r.spent, r.permit.Decision().Write
		return !repeated
	})
	return r, repeated
}

// connected notes how an attempt to connect for a route went. A tunnel may be for any request to its origin.
func (rs *routes) connected(r *route, address string, failure error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	o := rs.origins[r.url.Origin()]
	if failure == nil {
		o.address = address
	}
	for _, other := range o.open {
		other.failure = failure
	}
}

// firstLasting returns how many of an origin's lasting routes were over before a connection that is made now.
func (rs *routes) firstLasting(r *route) int {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	o := rs.origins[r.url.Origin()]
	if i := slices.IndexFunc(o.lasting, func(other *route) bool { return slices.Contains(o.open, other) }); i >= 0 {
		return i
	}
	return len(o.lasting)
}

// lastingIn returns the lasting routes that a route's connection may carry.
func (rs *routes) lastingIn(r *route, first int) []*route {
	if r.isSocket() {
		return []*route{r}
	}
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.origins[r.url.Origin()].lasting[first:]
}

// unpaid returns how many of n bytes that leave for a route the guard has not counted yet.
func (rs *routes) unpaid(r *route, n int64) int64 {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	o := rs.origins[r.url.Origin()]
	covered := min(n, o.paid)
	o.paid -= covered
	return n - covered
}

// head notes the origin that a frame is navigating to.
func (rs *routes) head(frame cdp.FrameID, origin string) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.headings == nil || len(rs.headings) >= maxFlights {
		rs.headings = map[cdp.FrameID]string{}
	}
	rs.headings[frame] = origin
}

func (rs *routes) heading(frame cdp.FrameID) string {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return rs.headings[frame]
}

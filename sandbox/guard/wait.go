package guard

import "context"

type waitKey struct{}

// OnWait returns a context under which the guard calls note whenever it may be
// about to wait for the person.
func OnWait(ctx context.Context, note func()) context.Context {
	return context.WithValue(ctx, waitKey{}, func() {
		noteWait(ctx)
		note()
	})
}

func noteWait(ctx context.Context) {
	if note, ok := ctx.Value(waitKey{}).(func()); ok {
		note()
	}
}

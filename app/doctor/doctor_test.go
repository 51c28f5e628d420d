package doctor

import (
	"context"
	"testing"
	"time"
)

func TestACheckThatHangsIsLeftBehind(t *testing.T) {
	hang := func(context.Context, Options) []Check {
		<-t.Context().Done()
		return fine("late")
	}
	checks := run(t.Context(), Options{Patience: time.Millisecond}, []examination{{"keychain", "Keychain", hang, Failed}})
	if len(checks) != 1 || checks[0].Name != "keychain" || checks[0].Fix == "" || Passed(checks) {
		t.Errorf("got %+v", checks)
	}
}

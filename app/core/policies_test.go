package core

import (
	"errors"
	"os"
	"strings"
	"testing"

	"gatehouse/internal/textfile"
	"gatehouse/policies"
)

func TestBrokenPoliciesAreNamedBeforeAnAgentUsesThem(t *testing.T) {
	t.Parallel()
	c, err := Start(rivalOptions(t, t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if broken := c.BrokenPolicies(); broken != nil {
		t.Fatalf("the first policy gave %v", broken)
	}
	for name, text := range map[string]string{
		"failing": "version = 1\n[[test]]\nrequest = 'GET https://a.example/'\nexpect = 'allow'\n",
		"huge":    strings.Repeat("#", int(policies.MaxFileSize)+1),
	} {
		if err := os.WriteFile(c.Home().Policy(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	broken := c.BrokenPolicies()
	if len(broken) != 2 || !strings.Contains(broken[0].Error(), "expects allow") || !errors.Is(broken[1], textfile.ErrTooLarge) {
		t.Errorf("got %v", broken)
	}
}

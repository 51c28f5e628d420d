package preferences

import (
	"strings"
	"testing"
	"time"

	"gatehouse/policies"
)

func TestValuesAreReadAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		field Field
		want  any // nil for an error
		typed string
	}{
		{AskTimeout, 10 * time.Minute, "10 min|10|10m| 10 Minutes |10 мин.|600s|10\u00a0минут"},
		{AskTimeout, 90 * time.Minute, "1h30|1,5 h|1 hour 30 min|1.5 heures"},
		{AskTimeout, nil, "0|-5|soon|5 parsecs|1s|2 years|1e3|5 5|" + strings.Repeat("9", 400)},
		{Keep, 30 * day, "30|30 jours|30 дней|1 month"},
		{GlobalCap, 25 * policies.Dollar, "$25|25|25 $|25 USD|US$ 25.00|25 dollars"},
		{GlobalCap, policies.Money(25_500_000), "25,50|25.5|$25,5"},
		{GlobalCap, 1000 * policies.Dollar, "1,000|1 000|1\u202f000,00 $|$1,000.00"},
		{GlobalCap, policies.Money(125_000), "0,125|.125"},
		{GlobalCap, nil, "€25|-1|NaN|inf|1e3|1,2,3|1.000,50|2000000|$|2$5"},
		{Proxy, "http://proxy.example:3128", "proxy.example:3128|http://proxy.example:3128"},
		{Proxy, nil, "socks5://proxy.example|a b|http://"},
		{Browser, nil, `/no/such/browser|""`},
	} {
		for typed := range strings.SplitSeq(c.typed, "|") {
			if change, err := c.field.Read(typed); change.Value != c.want || (err != nil) != (c.want == nil) {
				t.Errorf("%s: %q is %v, %v; want %v", c.field.key, typed, change.Value, err, c.want)
			}
		}
	}
}

func FuzzWhatIsReadCanBeSavedShownAndReadAgain(f *testing.F) {
	for _, seed := range []string{"1h30", "25,50", "1,000", "0.0000001", "61 s", "365 d", "1000000", "0,123"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, field := range []Field{AskTimeout, Keep, GlobalCap} {
			change, err := field.Read(typed)
			if err != nil || change.Value == nil {
				continue
			}
			source, err := policies.EditSettings(nil, change)
			if err != nil {
				t.Fatal(err)
			}
			settings, err := policies.ParseSettings("", source)
			if err != nil {
				t.Fatal(err)
			}
			if again, err := field.Read(field.Show(settings)); err != nil || again != change {
				t.Fatalf("%q is %v, shown as %q, which is %v, %v", typed, change, field.Show(settings), again, err)
			}
		}
	})
}

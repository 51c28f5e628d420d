package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func randomValue(random *rand.Rand, size, depth int) any {
	switch kind := random.IntN(3); {
	case size < 50:
		return float64(random.IntN(1000))
	case kind == 0 || depth == 0:
		word := []string{"word ", "строка\n", "注", "\"\x01", "x"}[random.IntN(5)]
		return strings.Repeat(word, size/len(word))
	case kind == 1:
		list := make([]any, 1+size/100)
		for i := range list {
			list[i] = map[string]any{"id": float64(i), "text": strings.Repeat("é", random.IntN(80))}
		}
		return list
	}
	members, count := map[string]any{}, 1+random.IntN(5)
	for i := range count {
		members[fmt.Sprint("member", i)] = randomValue(random, size/count, depth-1)
	}
	return members
}

// rejoin is how an agent would put two parts together.
func rejoin(head, rest any) any {
	switch head := head.(type) {
	case string:
		return head + rest.(string)
	case []any:
		return append(head, rest.([]any)...)
	case map[string]any:
		whole := maps.Clone(head)
		for name, value := range rest.(map[string]any) {
			whole[name] = rejoin(head[name], value)
		}
		return whole
	}
	return rest
}

func cutAll(t *testing.T, value json.RawMessage) (heads []any) {
	t.Helper()
	for limit := 10 + len(value)/500; value != nil; limit-- {
		var head json.RawMessage
		var decoded any
		head, value = Cut(value)
		if err := json.Unmarshal(head, &decoded); err != nil || weigh(head) > resultBudget*11/10 || limit == 0 {
			t.Fatalf("a part weighs %d, with %d bytes to go: %v", weigh(head), len(value), err)
		}
		heads = append(heads, decoded)
	}
	return heads
}

func TestThePartsOfACutResultFitAndMakeTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		want := map[string]any{"result": randomValue(random, random.IntN(300_000), 3), "logs": randomValue(random, random.IntN(90_000), 1), "status": 200.0}
		heads := cutAll(t, Success(want).Value)
		if len(heads[0].(map[string]any)) != len(want) {
			t.Fatal("the first part lacks a member")
		}
		var got any
		for _, head := range heads {
			got = rejoin(got, head)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%d parts do not make the whole", len(heads))
		}
	}
}

func TestAwkwardValuesAreCutToo(t *testing.T) {
	long := strings.Repeat("9", 200_000)
	for _, result := range []string{
		long,
		`{"` + long + `":1}`,
		`[["` + long + `"],1]`,
		strings.Repeat("[", 500) + `"` + long + `"` + strings.Repeat("]", 500),
	} {
		if heads := cutAll(t, json.RawMessage(`{"result":`+result+`}`)); len(heads) < 4 {
			t.Errorf("%.20s came in %d parts", result, len(heads))
		}
	}
}

func TestTextIsCutAfterALine(t *testing.T) {
	heads := cutAll(t, Success(map[string]string{"body": strings.Repeat("a line of some words\n", 5000)}).Value)
	if body := heads[0].(map[string]any)["body"].(string); len(heads) != 2 || !strings.HasSuffix(body, "words\n") {
		t.Errorf("%d parts; the first ends in %q", len(heads), body[len(body)-30:])
	}
}

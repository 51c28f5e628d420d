package plain

import "fmt"

// Count words a number of things in English, as in "1 request" and "2 requests".
// What the window shows goes through say.Count instead.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

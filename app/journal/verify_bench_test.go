package journal

import (
	"fmt"
	"testing"
)

func BenchmarkVerify(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			j, db := open(b)
			for range rows / 1000 {
				task := start(b, j)
				for range 998 {
					task.Append("request", nil)
				}
				must(b, task.End("done", nil))
			}
			for b.Loop() {
				intact(b, db)
			}
		})
	}
}

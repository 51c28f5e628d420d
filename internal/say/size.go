package say

import (
	"math"
	"strconv"
)

// Size rounds a number of bytes to the units that people know, as a file manager does.
func Size[N ~int | ~int64](bytes N) string {
	base := 1024.0
	if bytes%1000 == 0 && bytes%(1<<20) != 0 { // a limit that was written as 5MB
		base = 1000
	}
	in := func(power float64) string {
		return strconv.FormatFloat(math.Round(float64(bytes)/math.Pow(base, power)*10)/10, 'f', -1, 64)
	}
	switch n := float64(bytes); {
	case n >= base*base*base:
		return Text("%s GB", in(3))
	case n >= base*base:
		return Text("%s MB", in(2))
	case n >= base:
		return Text("%s kB", in(1))
	}
	return Count(int(bytes), "%d byte", "%d bytes")
}

package verify

import (
	"fmt"
	"regexp"
	"strings"

	"gatehouse/internal/textfile"
)

// sumLine is a line as sha256sum writes it, in its text or its binary mode.
var sumLine = regexp.MustCompile(`^([0-9a-fA-F]{64}) [ *](?:\./)?(.+)$`)

type sum struct{ hash, name string }

// parseSums refuses the whole of a list that has one bad line, or two hashes for one name.
func parseSums(data []byte) ([]sum, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var sums []sum
	hashes := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		match := sumLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("line %d is not a SHA-256 hash, two spaces and a name", i+1)
		}
		entry := sum{strings.ToLower(match[1]), match[2]}
		if earlier, seen := hashes[entry.name]; seen && earlier != entry.hash {
			return nil, fmt.Errorf("line %d gives %s a second hash", i+1, entry.name)
		}
		hashes[entry.name] = entry.hash
		sums = append(sums, entry)
	}
	return sums, nil
}

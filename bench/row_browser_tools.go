package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

var browserToolsRow = browserRow(row{
	name: "browser-tools", work: "the browser's tools in the tool list", unit: kibibytes, atMost: 0.7,
}, func(_ *browsing, r *reader) (float64, error) {
	var list struct{ Tools []json.RawMessage }
	if err := r.client.request("tools/list", object{}, &list); err != nil {
		return 0, err
	}
	size, count := 0, 0
	for _, entry := range list.Tools {
		var tool struct{ Name string }
		if err := json.Unmarshal(entry, &tool); err != nil {
			return 0, err
		}
		if strings.HasPrefix(tool.Name, "browser_") || tool.Name == "pause_for_human" {
			size, count = size+len(entry), count+1
		}
	}
	if count < 20 {
		return 0, fmt.Errorf("the list has only %d of the browser's tools", count)
	}
	return float64(size), nil
})

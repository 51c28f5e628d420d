package policies

import (
	"embed"
	"maps"
	"slices"
	"sync"
)

//go:embed services/*.toml
var builtInFiles embed.FS

// builtIns parses each file when it is first wanted, so that a service which
// nobody uses costs neither time nor memory.
var builtIns = map[string]func() *Service{
	"github":           lazily("github"),
	"gmail":            lazily("gmail"),
	"notion":           lazily("notion"),
	"ozon-performance": lazily("ozon-performance"),
	"ozon-seller":      lazily("ozon-seller"),
	"wildberries":      lazily("wildberries"),
	"yandex-market":    lazily("yandex-market"),
}

// BuiltInNames lists the built-in services in order. It parses none.
func BuiltInNames() []string { return slices.Sorted(maps.Keys(builtIns)) }

// BuiltIn returns the built-in service of that name, or nil. Callers share it,
// and must not change it.
func BuiltIn(name string) *Service {
	if load := builtIns[name]; load != nil {
		return load()
	}
	return nil
}

func lazily(name string) func() *Service {
	return sync.OnceValue(func() *Service {
		s, err := parseBuiltIn(name)
		if err != nil {
			return nil // so it is unknown, and refused; a test parses them all
		}
		s.BuiltIn = true
		return s
	})
}

func parseBuiltIn(name string) (*Service, error) {
	file := "services/" + name + ".toml"
	data, err := builtInFiles.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return ParseService(name, file, data, nil)
}

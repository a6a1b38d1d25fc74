package tabular

import (
	"cmp"
	"strconv"
	"strings"
)

// usable mends a name that readers would lose, or cut short.
func usable(name string) string {
	return cmp.Or(strings.ReplaceAll(strings.ToValidUTF8(name, "_"), "\x00", "_"), "unnamed")
}

// columnName is a usable name that the format's writer leaves as it is.
func (f *format) columnName(name string) string {
	if f.driver == shapefileDriver {
		name = strings.ReplaceAll(name, ":", "_")
	}
	return usable(name)
}

// nameSet keeps the names of columns apart, and within a length.
type nameSet struct {
	anyCase  bool
	maxBytes int
	taken    map[string]bool
}

// take is false for a name that is taken or too long.
func (n *nameSet) take(name string) bool {
	key := name
	if n.anyCase {
		key = strings.ToLower(name)
	}
	if n.taken[key] || len(name) > n.maxBytes {
		return false
	}
	n.taken[key] = true
	return true
}

// claim takes the first of some names that is free, or else the first with a number.
func (n *nameSet) claim(choices ...string) string {
	cut := func(name, ending string) string {
		return strings.ToValidUTF8(name[:min(len(name), n.maxBytes-len(ending))], "") + ending
	}
	for _, choice := range choices {
		if name := cut(choice, ""); n.take(name) {
			return name
		}
	}
	for number := 2; ; number++ {
		if name := cut(choices[0], "_"+strconv.Itoa(number)); n.take(name) {
			return name
		}
	}
}

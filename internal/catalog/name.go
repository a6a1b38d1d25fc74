package catalog

import (
	"slices"
	"strings"
	"unicode"

	"github.com/geoberg/geoberg/internal/fault"
)

// CheckName refuses what is not namespace.name, or could leave the warehouse as a path.
func CheckName(name string) error {
	parts := strings.Split(name, ".")
	if len(parts) < 2 || slices.Contains(parts, "") || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fault.Errorf(fault.Usage, "%q is not a table name; write it as namespace.name, like gis.assets", name)
	}
	return nil
}

// SplitName splits a name that CheckName accepts.
func SplitName(name string) (namespace, short string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:dot], name[dot+1:]
}

package feature

import (
	"slices"
	"strings"
)

// Bundle describes a format whose source is several files, which are found, hashed, loaded and moved as one.
// Each file is a part, which is named in lower case by how its path ends, such as ".dbf".
type Bundle struct {
	// Split cuts a path into what all files of its source share, and its part. The part is "" for a file that is none.
	Split func(path string) (source, part string)
	// Main is the part that is the source's Bytes, and whose head is sniffed.
	Main string
	// Sides are the parts to ask for where a folder cannot be listed cheaply.
	Sides []string
	// Reads is true of a part that is hashed, and lies beside Source.Path. The others are only moved along.
	Reads func(part string) bool
	// Lacks returns the parts without which these cannot be read, apart from Main. It may be nil.
	Lacks func(parts []string) []string
	// Expected are the parts that a source can do without, and that change its rows if they come. A drop waits longer for them.
	Expected []string
}

// SideFiles returns the Bundle of files whose names differ only in their endings.
func SideFiles(main string, read, carried []string) *Bundle {
	all := slices.Concat([]string{main}, read, carried)
	return &Bundle{
		Main: main, Sides: read,
		Reads: func(part string) bool { return slices.Contains(read, part) },
		Split: func(path string) (source, part string) {
			for _, part := range all {
				if at := len(path) - len(part); at > 0 && strings.EqualFold(path[at:], part) {
					return path[:at], part
				}
			}
			return "", ""
		},
	}
}

// Expecting sets Expected, and returns the bundle.
func (b *Bundle) Expecting(parts ...string) *Bundle {
	b.Expected = parts
	return b
}

// Awaited returns an Expected part that is not among these, and for which no option stands in, or "".
func (b *Bundle) Awaited(parts []string, o Options) string {
	stated := map[string]bool{".prj": o.SRID != 0, ".cpg": o.Encoding != ""}
	for _, part := range b.Expected {
		if !stated[part] && !slices.Contains(parts, part) {
			return part
		}
	}
	return ""
}

// Missing returns the parts that a source with these still needs.
func (b *Bundle) Missing(parts []string) (missing []string) {
	if !slices.Contains(parts, b.Main) {
		missing = append(missing, b.Main)
	}
	if b.Lacks != nil {
		missing = append(missing, b.Lacks(parts)...)
	}
	return missing
}

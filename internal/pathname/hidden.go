package pathname

import (
	"path"
	"slices"
	"strings"
)

// StateFolder is the folder in a table's location for what geoberg remembers.
// Its leading underscore hides it from Spark's orphan removal and from ours.
const StateFolder = "_geoberg"

var (
	hiddenNames      = []string{"__MACOSX", "_SUCCESS", "_temporary", "lost+found", StateFolder}
	hiddenExtensions = []string{".part", ".partial", ".filepart", ".crdownload", ".tmp", "._copying_"}
)

// IsHidden is true of what tools leave beside data, and of the names that they write to before renaming.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") ||
		slices.Contains(hiddenNames, name) || slices.Contains(hiddenExtensions, strings.ToLower(path.Ext(name)))
}

package expiry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
)

// speller gives all spellings of one file the same key. It never URL-decodes:
// "%3A" in a path is three characters.
type speller struct {
	folders sync.Map
	// memory is what folders takes.
	memory atomic.Int64
}

var sameStore = map[string]string{"s3a": "s3", "s3n": "s3", "gcs": "gs", "abfss": "abfs", "wasb": "abfs", "wasbs": "abfs"}

// key names the directory entry that deleting location would remove.
func (s *speller) key(location string) string {
	path, local := pathname.Local(location)
	if local {
		folder, name := filepath.Split(path)
		return s.folder(folder) + name
	}
	scheme, rest, _ := strings.Cut(location, "://")
	if scheme = strings.ToLower(scheme); sameStore[scheme] != "" {
		scheme = sameStore[scheme]
	}
	return scheme + "://" + strings.Replace(rest, ".dfs.core.", ".blob.core.", 1)
}

// folder is the prefix of the keys of the files under location.
func (s *speller) folder(location string) string {
	path, local := pathname.Local(location)
	if !local {
		return strings.TrimRight(s.key(location), "/") + "/"
	}
	if known, ok := s.folders.Load(path); ok {
		return known.(string)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = filepath.Clean(path)
	}
	if absolute, err := filepath.Abs(resolved); err == nil {
		resolved = absolute
	}
	resolved = strings.TrimRight(resolved, "/") + "/"
	if path = strings.Clone(path); path == resolved {
		resolved = path
	}
	const entrySize = 128
	s.folders.Store(path, resolved)
	s.memory.Add(int64(len(path) + entrySize))
	return resolved
}

// target is the key of the file that location leads to, if it is a symbolic link.
func (s *speller) target(location string) (key string, isLink bool) {
	path, local := pathname.Local(location)
	if !local {
		return "", false
	}
	if info, err := os.Lstat(path); err != nil || info.Mode()&os.ModeSymlink == 0 {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(path)
	return s.key(resolved), err == nil
}

// parent is the folder of a location or key, with its trailing slash.
func parent(location string) string { return location[:strings.LastIndexByte(location, '/')+1] }

// isUnder reports whether a key lies in one of some folders.
func isUnder(key string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(key, folder) })
}

// folders are the places that a table writes to.
func folders(tbl *lake.Table) []string {
	return []string{tbl.DataFolder(), tbl.MetadataFolder(), tbl.Metadata().Location()}
}

// roots are the keys of a table's folders.
func (s *speller) roots(tbl *lake.Table) (keys []string) {
	for _, folder := range folders(tbl) {
		keys = append(keys, s.folder(folder))
	}
	return keys
}

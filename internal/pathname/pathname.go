// Package pathname tells local paths from URLs, compares them, and confines them to folders.
package pathname

import (
	"path/filepath"
	"strings"
)

// IsURL tells a location such as s3://bucket/prefix from a local path.
func IsURL(path string) bool { return !strings.HasPrefix(path, "/") && strings.Contains(path, "://") }

// Local returns the file-system path of a local location, which may be a file: URL.
func Local(location string) (path string, ok bool) {
	if rest, isURI := strings.CutPrefix(location, "file:"); isURI {
		return strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//"), true
	}
	return location, !IsURL(location)
}

// Real returns the one spelling of a location by which to compare it: a local one is
// absolute, with its links followed. It need not exist. The empty path stays empty.
func Real(location string) string {
	local, ok := Local(location)
	if !ok || local == "" {
		return strings.TrimSuffix(location, "/")
	}
	if absolute, err := filepath.Abs(local); err == nil {
		local = absolute
	}
	return followLinks(local)
}

// Holds reports whether a path is a folder or lies in it. Both are as Real gives them.
func Holds(folder, path string) bool {
	return folder != "" && path != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// followLinks resolves the symbolic links in as much of a local path as exists.
func followLinks(path string) string {
	if IsURL(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(followLinks(parent), filepath.Base(path))
}

// Join appends to a location. path.Join would fold the slashes of its scheme.
func Join(location string, parts ...string) string {
	return strings.Join(append([]string{strings.TrimRight(location, "/")}, parts...), "/")
}

package job

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// StdinPath is the source that stands for standard input.
const StdinPath = "-"

// IsURL tells a location such as s3://bucket/prefix from a local path.
func IsURL(path string) bool { return !strings.HasPrefix(path, "/") && strings.Contains(path, "://") }

// LocalPath returns the file-system path of a local location, which may be a file: URL.
func LocalPath(location string) (path string, ok bool) {
	if rest, isURI := strings.CutPrefix(location, "file:"); isURI {
		return strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//"), true
	}
	return location, !IsURL(location)
}

// RealPath returns the one spelling of a location by which to compare it: a local one is
// absolute, with its links followed. It need not exist. The empty path stays empty.
func RealPath(location string) string {
	local, ok := LocalPath(location)
	if !ok || local == "" {
		return strings.TrimSuffix(location, "/")
	}
	if absolute, err := filepath.Abs(local); err == nil {
		local = absolute
	}
	return followLinks(local)
}

// Holds reports whether a path is a folder or lies in it. Both are as RealPath gives them.
func Holds(folder, path string) bool {
	return folder != "" && path != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// Paths returns every path that is set in the struct that v points to: the
// strings and string slices tagged `path:"true"`, at any depth.
func Paths(v any) []*string {
	return appendPaths(nil, reflect.ValueOf(v), false)
}

func appendPaths(paths []*string, v reflect.Value, tagged bool) []*string {
	switch v.Kind() {
	case reflect.Pointer:
		return appendPaths(paths, v.Elem(), tagged)
	case reflect.Slice:
		for i := range v.Len() {
			paths = appendPaths(paths, v.Index(i), tagged)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				paths = appendPaths(paths, value, field.Tag.Get("path") != "")
			}
		}
	case reflect.String:
		if tagged && v.String() != "" && v.String() != StdinPath {
			paths = append(paths, v.Addr().Interface().(*string))
		}
	}
	return paths
}

// Anchor makes the local paths of v plain and absolute, starting relative ones at dir.
func Anchor(v any, dir string) {
	for _, path := range Paths(v) {
		switch local, ok := LocalPath(*path); {
		case !ok:
		case filepath.IsAbs(local):
			*path = filepath.Clean(local)
		default:
			*path = filepath.Join(dir, local)
		}
	}
}

// Folders confines a job to some absolute folders and URL prefixes. Nil allows every path.
type Folders []string

// Check refuses a path that leads outside the folders. The path need not exist.
func (f Folders) Check(path string) error {
	_, _, err := f.locate(path)
	return err
}

// Open opens a local file or folder for reading, as OpenFile does.
func (f Folders) Open(path string) (*os.File, error) { return f.OpenFile(path, os.O_RDONLY, 0) }

// OpenFile is os.OpenFile, but no symbolic link leads it outside the folders,
// not even one that appears while it runs.
func (f Folders) OpenFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	if f == nil {
		return os.OpenFile(path, flag, perm)
	}
	folder, rest, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	if rest == "." {
		return os.OpenFile(filepath.Clean(folder), flag, perm) // the config names this very path, which may be a file
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(rest, flag, perm)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		failed.Op, failed.Path = "open", path
	}
	return file, err
}

func (f Folders) locate(path string) (folder, rest string, err error) {
	if f == nil {
		return "", path, nil
	}
	target := followLinks(path)
	for _, allowed := range f {
		folder = strings.TrimSuffix(followLinks(allowed), "/") + "/"
		if rest, ok := strings.CutPrefix(target+"/", folder); ok && filepath.IsLocal("./"+rest) {
			return folder, filepath.Clean("./" + rest), nil
		}
	}
	return "", "", Errorf(Failed, "%s: refused: outside the folders that the daemon may use; "+
		"add its folder to `folders` in the config, or run without --socket", path)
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

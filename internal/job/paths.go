package job

import (
	"path/filepath"
	"reflect"

	"github.com/geoberg/geoberg/internal/pathname"
)

// StdinPath is the source that stands for standard input.
const StdinPath = "-"

// Paths returns every path that is set in the struct that v points to: the
// strings and string slices tagged `path:"true"`, at any depth.
func Paths(v any) []*string {
	return appendPaths(nil, reflect.ValueOf(v), false)
}

func appendPaths(paths []*string, v reflect.Value, tagged bool) []*string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return appendPaths(paths, v.Elem(), tagged)
	case reflect.Slice:
		for i := range v.Len() {
			paths = appendPaths(paths, v.Index(i), tagged)
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			paths = appendPaths(paths, value, false)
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
		switch local, ok := pathname.Local(*path); {
		case !ok:
		case filepath.IsAbs(local):
			*path = filepath.Clean(local)
		default:
			*path = filepath.Join(dir, local)
		}
	}
}

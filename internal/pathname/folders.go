package pathname

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/geoberg/geoberg/internal/fault"
)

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
	return "", "", fault.Errorf(fault.Failed, "%s: refused: outside the folders that the daemon may use; "+
		"add its folder to `folders` in the config, or run without --socket", path)
}

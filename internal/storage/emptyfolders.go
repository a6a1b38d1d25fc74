package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/geoberg/geoberg/internal/pathname"
)

// RemoveEmptyPartitions removes the empty partition folders in a local data folder, whose names hold values. Object stores have none.
func RemoveEmptyPartitions(dataFolder string) {
	folder, local := pathname.Local(dataFolder)
	if !local {
		return
	}
	entries, _ := os.ReadDir(folder) // A table that never had rows has no folder.
	for _, entry := range entries {
		if inner := filepath.Join(folder, entry.Name()); entry.IsDir() {
			if RemoveEmptyPartitions(inner); strings.Contains(entry.Name(), "=") {
				_ = os.Remove(inner) // It fails on one that has files.
			}
		}
	}
}

// RemoveEmptied removes the local folders below a root that held only some deleted files, and perhaps the root too.
// It leaves other empty ones alone, since a writer may just have made them.
func RemoveEmptied(deleted []string, root string, withRoot bool) {
	root, local := pathname.Local(root)
	if !local {
		return
	}
	root, seen := filepath.Clean(root), map[string]bool{}
	for _, location := range deleted {
		folder := filepath.Dir(diskPath(location))
		if seen[folder] {
			continue
		}
		for seen[folder] = true; pathname.Holds(root, folder) && (withRoot || folder != root); folder = filepath.Dir(folder) {
			// Unlike os.Remove, it takes no link.
			if err := syscall.Rmdir(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
	}
}

package lake

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gocloud.dev/blob"
)

// Names returns the names in one folder that start with a prefix. It costs far less than
// Storage.List: a disk is not asked for sizes, and an object store does the choosing.
func (t *Table) Names(ctx context.Context, folder, prefix string) (names []string, err error) {
	storage, routed := t.Storage().(router)
	if !routed {
		return nil, errors.ErrUnsupported
	}
	err = storage.intercept.run("list", join(folder, prefix), func() (err error) {
		if path, local := LocalPath(folder); local {
			names, err = localNames(path, prefix)
		} else {
			names, err = storage.objects.names(ctx, folder, prefix)
		}
		return err
	})
	return names, err
}

func localNames(path, prefix string) ([]string, error) {
	folder, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), err
}

func (s *objectStore) names(ctx context.Context, folder, prefix string) (names []string, err error) {
	err = s.with(ctx, "list", join(folder, ""), func(bucket *blob.Bucket, key string) error {
		for objects := bucket.List(&blob.ListOptions{Prefix: key + prefix, Delimiter: "/"}); ; {
			object, err := objects.Next(ctx)
			if err == io.EOF { //nolint:errorlint // A wrapped EOF is a dropped connection.
				return nil
			} else if err != nil {
				return err
			}
			names = append(names, strings.TrimPrefix(object.Key, key))
		}
	})
	return names, err
}

package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// decodeFile reads a manifest or a manifest list, which is damaged if decode fails.
func (t *Table) decodeFile(ctx context.Context, path string, decode func(data []byte) error) error {
	data, err := t.Storage().ReadFile(ctx, path)
	if err != nil {
		return err
	}
	if err := decode(data); err != nil {
		return catalog.Damaged(path, err)
	}
	return nil
}

// readList returns the manifests of a snapshot, which may be nil, and the size of their list.
func (t *Table) readList(ctx context.Context, snapshot *tablemeta.Snapshot) (list []manifest.Manifest, size int64, err error) {
	if snapshot == nil {
		return nil, 0, nil
	}
	if snapshot.ManifestList == "" {
		return nil, 0, fmt.Errorf("snapshot %d of %s has no manifest list, a form that geoberg does not read; expire it with the engine that wrote it", snapshot.SnapshotID, t.name)
	}
	var sealed bool
	err = t.decodeFile(ctx, snapshot.ManifestList, func(data []byte) (err error) {
		size = int64(len(data))
		list, sealed, err = manifest.DecodeList(data)
		return err
	})
	if err == nil && !sealed {
		err = t.checkComplete(ctx, snapshot, list)
	}
	return list, size, err
}

// decodeManifest is decodeFile for a manifest in a list.
func (t *Table) decodeManifest(ctx context.Context, m *manifest.Manifest, decode func(data []byte) error) error {
	if m.Encrypted() {
		return catalog.ErrEncrypted
	}
	return t.decodeFile(ctx, m.Path, decode)
}

// scanManifest visits the live files of a manifest.
func (t *Table) scanManifest(ctx context.Context, m *manifest.Manifest, visit func(*manifest.File) error) error {
	spec, err := t.partitionSpec(m.SpecID)
	if err != nil {
		return err
	}
	return t.decodeManifest(ctx, m, func(data []byte) error { return m.DecodeFiles(data, spec, visit) })
}

// readManifest returns the live files of a manifest. Those that are the same in known, by path, are taken from there.
func (t *Table) readManifest(ctx context.Context, m *manifest.Manifest, known map[string]*manifest.File) (files []*manifest.File, err error) {
	err = t.scanManifest(ctx, m, func(file *manifest.File) error {
		if same := known[file.Path]; same != nil && reflect.DeepEqual(same, file) {
			file = same
		}
		files = append(files, file)
		return nil
	})
	return files, err
}

// explainMissing classes the error of a metadata file that is gone: another
// process may have expired its snapshot, or else the table is damaged.
func (t *Table) explainMissing(ctx context.Context, err error) error {
	if !errors.Is(err, fs.ErrNotExist) || t.catalog == nil {
		return err
	}
	fresh, reloadErr := t.Reload(ctx)
	if reloadErr != nil {
		return reloadErr
	}
	for _, snapshot := range t.Metadata().Snapshots() {
		if fresh.Metadata().SnapshotByID(snapshot.SnapshotID) == nil {
			return fmt.Errorf("%w: snapshot %d expired while it was read", ErrConflict, snapshot.SnapshotID)
		}
	}
	return fault.Errorf(fault.Corrupt, "%s needs a file that is gone: %w", t.name, err)
}

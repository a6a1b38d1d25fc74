package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
)

// manifest is one line of a manifest list.
type manifest struct {
	Path          string                  `avro:"manifest_path"`
	Length        int64                   `avro:"manifest_length"`
	SpecID        int                     `avro:"partition_spec_id"`
	Content       iceberg.ManifestContent `avro:"content"`
	Sequence      int64                   `avro:"sequence_number"`
	MinSequence   int64                   `avro:"min_sequence_number"`
	AddedBy       int64                   `avro:"added_snapshot_id"`
	AddedFiles    int                     `avro:"added_files_count"`
	ExistingFiles int                     `avro:"existing_files_count"`
	DeletedFiles  int                     `avro:"deleted_files_count"`
	AddedRows     int64                   `avro:"added_rows_count"`
	ExistingRows  int64                   `avro:"existing_rows_count"`
	DeletedRows   int64                   `avro:"deleted_rows_count"`
	Partitions    *[]fieldSummary         `avro:"partitions"`
	KeyMetadata   *[]byte                 `avro:"key_metadata"`
	FirstRowID    *int64                  `avro:"first_row_id"`
}

// counted is false for the counts that format 1 may leave out.
func (m *manifest) counted() bool {
	return m.AddedRows+m.ExistingRows > 0 || m.AddedFiles+m.ExistingFiles == 0 && m.DeletedFiles > 0
}

// spent is true when the manifest only records what an earlier snapshot removed.
func (m *manifest) spent() bool { return m.counted() && m.AddedFiles+m.ExistingFiles == 0 }

// readAvro visits the records of a manifest or manifest list, and returns the file's size.
func readAvro[T any](ctx context.Context, storage Storage, path string, visit func(*T) error) (int64, error) {
	data, err := storage.ReadFile(ctx, path)
	if err != nil {
		return 0, err
	}
	if err := decodeAvro(data, visit); err != nil {
		return 0, job.Errorf(job.Corrupt, "read %s: %w", path, err)
	}
	return int64(len(data)), nil
}

// readList returns the manifests of a snapshot, which may be nil, and the size of their list.
func (t *Table) readList(ctx context.Context, snapshot *table.Snapshot) (list []manifest, size int64, err error) {
	if snapshot == nil {
		return nil, 0, nil
	}
	if snapshot.ManifestList == "" {
		return nil, 0, fmt.Errorf("snapshot %d of %s has no manifest list, a form that geoberg does not read; expire it with the engine that wrote it", snapshot.SnapshotID, t.name)
	}
	size, err = readAvro(ctx, t.Storage(), snapshot.ManifestList, func(m *manifest) error {
		if m.Path == "" {
			return errors.New("not a manifest list")
		}
		list = append(list, *m)
		return nil
	})
	// Avro cannot tell a file that was cut off after its header from an empty one, but the summary can.
	if err == nil && len(list) == 0 && snapshot.Summary != nil && snapshot.Summary.Properties.GetInt("total-data-files", 0) > 0 {
		err = job.Errorf(job.Corrupt, "read %s: it lists no manifests, though its snapshot has files", snapshot.ManifestList)
	}
	return list, size, err
}

// readLive visits the entries of a manifest that are not marked deleted.
func (t *Table) readLive(ctx context.Context, m *manifest, visit func(*entryRecord) error) error {
	live := 0
	_, err := readAvro(ctx, t.Storage(), m.Path, func(entry *entryRecord) error {
		if entry.Status == iceberg.EntryStatusDELETED {
			return nil
		}
		live++
		return visit(entry)
	})
	if err == nil && live < m.AddedFiles+m.ExistingFiles {
		return job.Errorf(job.Corrupt, "read %s: it holds %d files, and its manifest list counts %d", m.Path, live, m.AddedFiles+m.ExistingFiles)
	}
	return err
}

func (t *Table) readManifest(ctx context.Context, m *manifest) (files []*File, err error) {
	spec, err := t.partitioning(m.SpecID)
	if err != nil {
		return nil, err
	}
	nextRowID := orZero(m.FirstRowID)
	err = t.readLive(ctx, m, func(entry *entryRecord) error {
		file, err := entry.file(m, spec)
		if err != nil {
			return err
		}
		if m.FirstRowID != nil && file.isData() && file.FirstRowID == nil {
			file.FirstRowID = new(nextRowID)
			nextRowID += file.Rows
		}
		files = append(files, file)
		return nil
	})
	return files, err
}

// manifestCache holds the files of the manifests that were last asked for, so
// that a job's commits and their retries read only the manifests that are new.
type manifestCache struct {
	mu    sync.Mutex
	files map[manifestKey][]*File
}

// manifestKey has all that a manifest's files depend on: an upgrade to format 3
// gives an old manifest row ids, and a new schema may widen partition values.
type manifestKey struct {
	path       string
	firstRowID int64
	schemaID   int
}

func (t *Table) manifestKey(m *manifest) manifestKey {
	key := manifestKey{m.Path, -1, t.Metadata().CurrentSchema().ID}
	if m.FirstRowID != nil {
		key.firstRowID = *m.FirstRowID
	}
	return key
}

// readManifests returns the live files of each manifest. They are shared: do not change them.
func (t *Table) readManifests(ctx context.Context, list []manifest) ([][]*File, error) {
	t.manifests.mu.Lock()
	cached := t.manifests.files
	t.manifests.mu.Unlock()

	files := make([][]*File, len(list))
	err := InParallel(ctx, list, func(ctx context.Context, i int, m manifest) (err error) {
		var ok bool
		if files[i], ok = cached[t.manifestKey(&m)]; !ok && !m.spent() {
			files[i], err = t.readManifest(ctx, &m)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	read := make(map[manifestKey][]*File, len(list))
	for i := range list {
		read[t.manifestKey(&list[i])] = files[i]
	}
	t.manifests.mu.Lock()
	t.manifests.files = read
	t.manifests.mu.Unlock()
	return files, nil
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
	return job.Errorf(job.Corrupt, "%s needs a file that is gone: %w", t.name, err)
}

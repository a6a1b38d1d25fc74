package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage"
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

	// uncounted is set where format 1 leaves out a count, which then is not zero but unknown.
	uncounted bool
	// sealed is set if the list has a checksum.
	sealed bool
}

// listRecord is a line as it is read, with the counts that may be null.
type listRecord struct {
	manifest
	AddedFiles    *int   `avro:"added_files_count"`
	ExistingFiles *int   `avro:"existing_files_count"`
	DeletedFiles  *int   `avro:"deleted_files_count"`
	AddedRows     *int64 `avro:"added_rows_count"`
	ExistingRows  *int64 `avro:"existing_rows_count"`
}

func (r *listRecord) line() manifest {
	m := r.manifest
	m.AddedFiles, m.ExistingFiles, m.DeletedFiles = orZero(r.AddedFiles), orZero(r.ExistingFiles), orZero(r.DeletedFiles)
	m.AddedRows, m.ExistingRows = orZero(r.AddedRows), orZero(r.ExistingRows)
	m.uncounted = r.AddedFiles == nil || r.ExistingFiles == nil || r.DeletedFiles == nil || r.AddedRows == nil || r.ExistingRows == nil ||
		// Some writers put zeros for the counts that they do not keep.
		m.AddedFiles+m.ExistingFiles+m.DeletedFiles == 0 || (m.AddedFiles+m.ExistingFiles == 0) != (m.AddedRows+m.ExistingRows == 0)
	return m
}

// spent is true when the manifest only records what an earlier snapshot removed.
func (m *manifest) spent() bool { return !m.uncounted && m.AddedFiles+m.ExistingFiles == 0 }

// liveFiles is a guess where the list has no counts.
func (m *manifest) liveFiles() int {
	const packedEntrySize = 64
	if m.uncounted {
		return int(max(m.Length, 0)/packedEntrySize) + 1
	}
	return m.AddedFiles + m.ExistingFiles
}

// avroFile is what reading a manifest or a manifest list tells besides its records.
type avroFile struct {
	size   int64
	sealed bool
}

// readAvro visits the records of a manifest or manifest list.
func readAvro[T any](ctx context.Context, store storage.Storage, path string, visit func(*T) error) (file avroFile, err error) {
	data, err := store.ReadFile(ctx, path)
	if err != nil {
		return file, err
	}
	file.size = int64(len(data))
	if file.sealed, err = checkAvroSeal(data); err == nil {
		err = decodeAvro(data, visit)
	}
	if err != nil {
		return file, damaged(path, err)
	}
	return file, nil
}

func readListFile(ctx context.Context, store storage.Storage, path string) (list []manifest, file avroFile, err error) {
	file, err = readAvro(ctx, store, path, func(record *listRecord) error {
		list = append(list, record.line())
		return list[len(list)-1].checkLine()
	})
	for i := range list {
		list[i].sealed, list[i].uncounted = file.sealed, list[i].uncounted && !file.sealed
	}
	return list, file, err
}

// readList returns the manifests of a snapshot, which may be nil, and the size of their list.
func (t *Table) readList(ctx context.Context, snapshot *table.Snapshot) (list []manifest, size int64, err error) {
	if snapshot == nil {
		return nil, 0, nil
	}
	if snapshot.ManifestList == "" {
		return nil, 0, fmt.Errorf("snapshot %d of %s has no manifest list, a form that geoberg does not read; expire it with the engine that wrote it", snapshot.SnapshotID, t.name)
	}
	list, file, err := readListFile(ctx, t.Storage(), snapshot.ManifestList)
	if err == nil && !file.sealed {
		err = t.checkComplete(ctx, snapshot, list)
	}
	return list, file.size, err
}

// readEntries visits all entries of a manifest, and checks the live ones against its line in the list.
func (t *Table) readEntries(ctx context.Context, m *manifest, visit func(*entryRecord) error) (avroFile, error) {
	if len(orZero(m.KeyMetadata)) > 0 {
		return avroFile{}, errEncrypted
	}
	files, rows := 0, int64(0)
	file, err := readAvro(ctx, t.Storage(), m.Path, func(entry *entryRecord) error {
		if entry.Status != iceberg.EntryStatusDELETED {
			files, rows = files+1, rows+entry.File.Rows
			if err := m.checkEntry(entry); err != nil {
				return err
			}
		}
		return visit(entry)
	})
	if mismatch := m.checkCounts(files, rows); err == nil && mismatch != nil {
		err = damaged(m.Path, mismatch)
	}
	return file, err
}

// scanManifest visits the live files of a manifest.
func (t *Table) scanManifest(ctx context.Context, m *manifest, visit func(*File) error) (avroFile, error) {
	spec, err := t.partitioning(m.SpecID)
	if err != nil {
		return avroFile{}, err
	}
	var packer columnPacker
	nextRowID := orZero(m.FirstRowID)
	return t.readEntries(ctx, m, func(entry *entryRecord) error {
		if entry.Status == iceberg.EntryStatusDELETED {
			return nil
		}
		file, err := entry.file(m, spec, &packer)
		if err != nil {
			return err
		}
		if m.FirstRowID != nil && file.isData() && file.FirstRowID == nil {
			file.FirstRowID = new(nextRowID)
			nextRowID += file.Rows
		}
		return visit(file)
	})
}

// readManifest returns the live files of a manifest. Those that are the same in known, by path, are taken from there.
func (t *Table) readManifest(ctx context.Context, m *manifest, known map[string]*File) (files []*File, err error) {
	read, err := t.scanManifest(ctx, m, func(file *File) error {
		if same := known[file.Path]; same != nil && reflect.DeepEqual(same, file) {
			file = same
		}
		files = append(files, file)
		return nil
	})
	if !read.sealed && m.Content == iceberg.ManifestContentDeletes {
		for _, file := range files {
			file.unsealedIn = m.Path
		}
	}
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

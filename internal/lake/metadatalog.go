package lake

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// MetadataLog returns the earlier versions that this one names, and then itself.
func (t *Table) MetadataLog() []tablemeta.MetadataLogEntry {
	current := tablemeta.MetadataLogEntry{MetadataFile: t.MetadataLocation(), TimestampMs: t.Metadata().LastUpdatedMillis()}
	return append(t.Metadata().PreviousFiles(), current)
}

// byName indexes versions without their folders, which catalogs spell in different ways.
func byName(log []tablemeta.MetadataLogEntry) map[string]bool {
	names := make(map[string]bool, len(log))
	for _, entry := range log {
		names[path.Base(entry.MetadataFile)] = true
	}
	return names
}

// Outline is what a metadata file says of its place in a table's history.
type Outline struct {
	// Owner is uuid.Nil if the file is gone or does not say.
	Owner     uuid.UUID                    `json:"table-uuid"`
	UpdatedMs int64                        `json:"last-updated-ms"`
	Log       []tablemeta.MetadataLogEntry `json:"metadata-log"`
	Snapshots []struct {
		ID int64 `json:"snapshot-id"`
	} `json:"snapshots"`
}

// ReadOutline reads any metadata file. One that is gone or damaged has an empty outline.
func (t *Table) ReadOutline(ctx context.Context, location string) (outline Outline, err error) {
	text, err := catalog.ReadMetadataText(ctx, t.Storage(), location)
	if json.Unmarshal(text, &outline) != nil {
		return Outline{}, err
	}
	// Only the parent matters, and a folder may hold thousands of these.
	outline.Log = slices.Clone(outline.Log[max(0, len(outline.Log)-1):])
	return outline, nil
}

// StrayVersion is a metadata file that the table does not descend from, as far as can be shown: it lost a race,
// its writer crashed or is about to commit it, or it is another catalog's or another table's.
type StrayVersion struct {
	storage.Object
	Number int
	// Outline has only the owner, if that is another table.
	Outline
}

// UnloggedVersions sorts the metadata files in the table's folder that its log does not name into the
// table's ancestors and strays. It fails if they show that another catalog writes to the table.
func (t *Table) UnloggedVersions(ctx context.Context) (ancestors []storage.Object, strays []StrayVersion, err error) {
	unlogged, err := t.listUnlogged(ctx)
	if err != nil {
		return nil, nil, err
	}
	// The oldest version in a log has a log of its own, so one read vouches for a hundred files.
	for log := t.MetadataLog(); len(log) > 0 && len(unlogged) > 0; {
		if log, err = t.earlierLog(ctx, log); err != nil {
			return nil, nil, err
		}
		found := len(ancestors)
		for _, entry := range log {
			if file, ok := unlogged[path.Base(entry.MetadataFile)]; ok {
				ancestors = append(ancestors, file)
				delete(unlogged, path.Base(file.Path))
			}
		}
		if len(ancestors) == found {
			break
		}
	}
	for _, file := range unlogged {
		number, _ := catalog.MetadataNumber(file.Path)
		strays = append(strays, StrayVersion{Object: file, Number: number})
	}
	if err := t.readStrays(ctx, strays); err != nil {
		return nil, nil, err
	}
	if err := t.checkHint(ctx); err != nil {
		return nil, nil, err
	}
	return ancestors, strays, t.checkForks(ctx, strays)
}

// listUnlogged finds nothing where listing is forbidden.
func (t *Table) listUnlogged(ctx context.Context) (map[string]storage.Object, error) {
	logged, unlogged := byName(t.MetadataLog()), map[string]storage.Object{}
	for file, err := range t.Storage().List(ctx, t.MetadataFolder()) {
		if storage.IsForbidden(err) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		name := path.Base(file.Path)
		if _, ok := catalog.MetadataNumber(name); ok && !file.Link && !logged[name] && file.Path == pathname.Join(t.MetadataFolder(), name) {
			unlogged[name] = file
		}
	}
	return unlogged, nil
}

// earlierLog returns the log of the oldest version in a log that can still be read.
func (t *Table) earlierLog(ctx context.Context, log []tablemeta.MetadataLogEntry) (earlier []tablemeta.MetadataLogEntry, err error) {
	for _, entry := range log {
		text, err := catalog.ReadMetadataText(ctx, t.Storage(), entry.MetadataFile)
		if err != nil && !storage.IsForbidden(err) {
			return nil, err
		}
		// Parsing the snapshots on the way would take a hundred times as long.
		if at := bytes.LastIndex(text, []byte(`"metadata-log"`)); at >= 0 {
			_, value, _ := bytes.Cut(text[at:], []byte(":"))
			if json.NewDecoder(bytes.NewReader(value)).Decode(&earlier) == nil {
				return earlier, nil
			}
		}
	}
	return nil, nil
}

func (t *Table) readStrays(ctx context.Context, strays []StrayVersion) error {
	return parallel.IO(ctx, strays, func(ctx context.Context, i int, stray StrayVersion) (err error) {
		strays[i].Owner, err = catalog.MetadataOwner(ctx, t.Storage(), stray.Path)
		if strays[i].Owner == t.Metadata().TableUUID() {
			strays[i].Outline, err = t.ReadOutline(ctx, stray.Path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// isPermanent reports whether an error would be the same on another try.
func isPermanent(err error) bool {
	return fault.ClassOf(err) != fault.Transient && fault.ClassOf(err) != fault.Interrupted
}

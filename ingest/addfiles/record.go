package addfiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/geoparquet"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// record is what a table has of files from outside, through this job or through ingest.
type record struct {
	// ledger is nil if the table does not exist yet.
	ledger *ledger.Ledger
	// hashes and deliveries are those of the loads that may still have rows in the table.
	hashes     map[ledger.Hash]bool
	deliveries map[int64]bool
	// live has the size of each file that the table lists, by its identity.
	live map[string]int64
}

// readRecord takes nil for a table that does not exist yet. With force, only the files that the table lists count.
func (r *run) readRecord(ctx context.Context, t *lake.Table, force bool) (*record, error) {
	known := &record{hashes: map[ledger.Hash]bool{}, deliveries: map[int64]bool{}, live: map[string]int64{}}
	if t == nil {
		return known, nil
	}
	files, err := t.Files(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		known.live[identity(f.Path)] = f.Size
	}
	if known.ledger, err = ledger.Open(ctx, r.env, t); err != nil || force {
		return known, err
	}
	loads, err := known.ledger.Standing(ctx)
	for _, e := range loads {
		known.hashes[e.Hash], known.deliveries[e.Delivery] = true, true
	}
	return known, err
}

// has reports whether a file is known without reading it. It refuses one that changed under the table.
func (r *record) has(f *file) (bool, error) {
	size, live := r.live[identity(f.Path)]
	if live && size != f.Size {
		return false, fmt.Errorf("%s has changed since it was added, and the table still needs it as it was; restore it, and give the new file another name", f.Path)
	}
	return live || r.deliveries[f.delivery()], nil
}

// delivery stands for a file's place, size and time, and is never 0.
func (f *file) delivery() int64 {
	return int64(xxh3.HashString(fmt.Sprintln(identity(f.Path), f.Size, f.modified)) | 1)
}

// measure finds what the ledger knows a file by, as ingest does.
func (f *file) measure(ctx context.Context, data *io.SectionReader) error {
	hash, err := source.HashOf(ctx, data)
	if err == nil {
		f.text, err = ledger.Measure(data, hash.At(geoparquet.Format, f.Path, data))
	}
	if err != nil {
		return fmt.Errorf("read %s: %w", f.Path, err)
	}
	// Parquet does not grow, so only the whole counts. This also lets go of the open file.
	f.text = ledger.Text{Hashes: f.text.Hashes, Marks: f.text.Marks, Leads: []uint32{f.text.Lead}}
	return nil
}

// commit lands the files together with their entries in the ledger.
func commit(ctx context.Context, known *ledger.Ledger, props iceberg.Properties, files []*file, entries []*manifest.File) error {
	t, update := known.Table(), ledger.NewUpdate(nil)
	names, texts := make([]string, len(files)), make([]ledger.Text, len(files))
	for i, f := range files {
		names[i], texts[i] = f.Path, f.text
		update.Add(ledger.Entry{Hash: f.text.Hashes[0], Marks: f.text.Marks, Delivery: f.delivery()}, nil)
	}
	lake.NoteSources(update.Summary, names)
	_, err := t.Commit(ctx, lake.Change{
		Operation: tablemeta.OpAppend, Add: entries, Summary: update.Summary,
		Prepare: func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
			if t.Metadata().Properties()[tablemeta.DefaultNameMappingKey] != fresh.Metadata().Properties()[tablemeta.DefaultNameMappingKey] {
				return nil, lake.ErrConflict
			}
			current, err := known.At(ctx, fresh)
			if err != nil {
				return nil, err
			}
			if err := current.CheckUnseen(ctx, known, texts); err != nil {
				return nil, err
			}
			recorded, err := update.Prepare(ctx, current)
			if err == nil {
				maps.Copy(recorded, props)
			}
			return recorded, err
		},
	})
	if err == nil {
		update.Landed(ctx)
	}
	return err
}

// wasOvertaken is true of the errors after which a run starts again.
func wasOvertaken(err error) bool {
	return slices.ContainsFunc([]error{lake.ErrConflict, catalog.ErrTableExists, ledger.ErrOvertaken}, func(cause error) bool { return errors.Is(err, cause) })
}

package ingest

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// changesRows is false of an extract that the table equals already.
func (d *difference) changesRows() bool { return d.Added+d.Changed+d.Removed > 0 }

// commit adds the deletes to a change that has the new rows. If another writer has
// changed what the difference rests on, the whole extract must be compared again.
func (s *syncer) commit(ctx context.Context, change lake.Change) error {
	places, doomed := append(s.replaced, s.removed...), amend.Positions{}
	slices.Sort(places)
	for len(places) > 0 {
		number := places[0] >> positionBits
		count, _ := slices.BinarySearch(places, (number+1)<<positionBits)
		positions := places[:count]
		for i := range positions {
			positions[i] -= number << positionBits
		}
		if places = places[count:]; int64(count) == s.live[number].Load() {
			change.Remove = append(change.Remove, s.files[number])
		} else {
			doomed[s.files[number]] = positions
		}
	}
	for key, count := range map[string]int64{
		lake.AddedKey: s.Added, lake.ChangedKey: s.Changed, lake.RemovedKey: s.Removed, lake.UnchangedKey: s.Unchanged,
	} {
		change.Summary[key] = strconv.FormatInt(count, 10)
	}
	prepare := change.Prepare
	change.Prepare = func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		if err := s.checkUndisturbed(ctx, fresh); err != nil {
			return nil, err
		}
		properties, err := prepare(ctx, fresh)
		if key := scopeKey(s.opts); err == nil {
			properties[key] = s.applied(fresh.Metadata().LastSequenceNumber() + 1)
			change.Summary[key] = properties[key]
		}
		return properties, err
	}
	err := amend.CommitDeletes(ctx, s.target.Dataset, change, doomed)
	if errors.Is(err, lake.ErrConflict) {
		return ledger.ErrOvertaken
	}
	return err
}

// checkUndisturbed fails if the table has had a rollback, another extract or new rows in the scope since it was read.
// The commit itself finds out about the files that it deletes from, and other deletes count as coming after it.
func (s *syncer) checkUndisturbed(ctx context.Context, fresh *lake.Table) error {
	before, now := s.target.Table.Metadata(), fresh.Metadata()
	var base, head int64
	if snapshot := before.CurrentSnapshot(); snapshot != nil {
		base = snapshot.SnapshotID
	}
	if snapshot := now.CurrentSnapshot(); snapshot != nil {
		head = snapshot.SnapshotID
	}
	if before.Version() != now.Version() {
		return ledger.ErrOvertaken
	} else if base == head {
		return nil
	}
	for key, text := range now.Properties() {
		if strings.HasPrefix(key, appliedKey) && overlap(key, scopeKey(s.opts)) && text != before.Properties()[key] {
			return ledger.ErrOvertaken
		}
	}
	if base != 0 {
		since, descends := now.Since(base)
		if !descends {
			return ledger.ErrOvertaken
		}
		if !slices.ContainsFunc(since, func(snapshot *tablemeta.Snapshot) bool { return !lake.IsCompaction(snapshot) }) {
			return nil
		}
	}
	return s.checkNoNewRows(ctx, fresh)
}

func (s *syncer) checkNoNewRows(ctx context.Context, fresh *lake.Table) error {
	files, err := fresh.Files(ctx)
	if err != nil {
		return err
	}
	read := make(map[string]bool, len(s.files))
	for _, f := range s.files {
		read[f.Path] = true
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f *manifest.File) bool { return read[f.Path] || s.scope.RulesOutFile(f) })
	options := datafile.ScanOptions{Only: append(s.scope.Leaves(), s.target.Geometry), Budget: s.env.Budget().Part(4)}
	_, err = s.target.At(fresh).Scan(ctx, files, options, func(_ int, b *datafile.Batch) error {
		if slices.ContainsFunc(b.Rows, s.scope.Matches) {
			return ledger.ErrOvertaken
		}
		return nil
	})
	return err
}

package deletion

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// trace is what a file, a manifest or a snapshot has of the rows to erase.
type trace int

const (
	noTrace trace = iota
	// A possible trace is a delete file with values, or the bounds of a file that is gone. Neither shows whose values it has.
	possible
	certain
)

// traces knows where the rows to erase lie, in all of a table's snapshots.
type traces struct {
	// copies counts the matching rows, deleted or not, of each data file that has been searched.
	copies  map[string]int64
	sources *sourceSet
	// repeatsRows says of each position delete file that has been opened whether it has values.
	repeatsRows map[string]bool
	// inSnapshot is by id, for the version that was surveyed last.
	inSnapshot map[int64]trace
}

// filesOf lists the files of one kind that some snapshot has.
func filesOf(mentions *lake.Mentions, content iceberg.ManifestEntryContent) []*manifest.File {
	files := map[string]*manifest.File{}
	for _, entries := range mentions.InManifest {
		for _, entry := range entries {
			if !entry.Removed && entry.File.Content == content {
				files[entry.File.Path] = entry.File
			}
		}
	}
	return slices.Collect(maps.Values(files))
}

// survey searches the files that it has not yet, and judges every snapshot.
func (e *erasure) survey(ctx context.Context) error {
	mentions, err := e.dataset.Table.FindMentions(ctx)
	if err != nil {
		return err
	}
	files := filesOf(mentions, iceberg.EntryContentData)
	if e.condition.Filter == nil {
		if err := e.bind(ctx, files); err != nil {
			return err
		}
		e.sources.leaf = newSourceSet(e.dataset).leaf
	}
	if err := e.search(ctx, files); err != nil {
		return err
	}
	if err := e.openDeletes(ctx, filesOf(mentions, iceberg.EntryContentPosDeletes)); err != nil {
		return err
	}
	inManifest := map[string]trace{}
	for path, entries := range mentions.InManifest {
		for _, entry := range entries {
			inManifest[path] = max(inManifest[path], e.traceIn(entry.File))
		}
	}
	e.inSnapshot = map[int64]trace{}
	for id, paths := range mentions.Manifests {
		for _, path := range paths {
			e.inSnapshot[id] = max(e.inSnapshot[id], inManifest[path])
		}
	}
	return nil
}

func (e *erasure) search(ctx context.Context, files []*manifest.File) error {
	files = slices.DeleteFunc(files, func(f *manifest.File) bool { _, searched := e.copies[f.Path]; return searched })
	options := datafile.ScanOptions{Only: e.condition.Leaves(), Where: e.condition.Filter, KeepDeleted: true, Budget: e.scanBudget()}
	if e.sources.leaf != nil {
		options.Only = append([]*parquetrow.Leaf{e.sources.leaf}, options.Only...)
	}
	var mu sync.Mutex
	found := map[string]int64{}
	_, err := e.dataset.Scan(ctx, files, options, func(_ int, b *datafile.Batch) error {
		e.sources.add(b.Rows)
		mu.Lock()
		defer mu.Unlock()
		found[b.File.Path] += int64(len(b.Rows))
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range files {
		e.copies[f.Path] = found[f.Path]
	}
	return nil
}

func (e *erasure) openDeletes(ctx context.Context, files []*manifest.File) error {
	files = slices.DeleteFunc(files, func(f *manifest.File) bool { _, opened := e.repeatsRows[f.Path]; return opened })
	repeats := make([]bool, len(files))
	err := parallel.IO(ctx, files, func(ctx context.Context, i int, f *manifest.File) (err error) {
		repeats[i], err = e.dataset.RepeatsRows(ctx, f)
		return err
	})
	if err != nil {
		return err
	}
	for i, f := range files {
		e.repeatsRows[f.Path] = repeats[i]
	}
	return nil
}

// holdsValues is false of the usual position delete file. The entry of one that is gone may still have bounds of its rows.
func (e *erasure) holdsValues(f *manifest.File) bool {
	return f.Content != iceberg.EntryContentPosDeletes || e.repeatsRows[f.Path] ||
		slices.ContainsFunc(e.dataset.Leaves, func(l *parquetrow.Leaf) bool { return f.Columns.Of(l.ID).Lower != nil })
}

// traceIn judges a file together with its entry in a manifest, which outlives it.
func (e *erasure) traceIn(f *manifest.File) trace {
	switch copies, searched := e.copies[f.Path]; {
	case copies > 0:
		return certain
	case searched, !e.holdsValues(f), e.condition.RulesOutFile(f):
		return noTrace
	case e.condition.load == nil && e.condition.where == nil && e.isBoundedByID(f):
		return certain
	}
	return possible
}

func (e *erasure) isBoundedByID(f *manifest.File) bool {
	bounds := f.Columns.Of(e.dataset.ID.ID)
	return e.ids[string(bounds.Lower)] || e.ids[string(bounds.Upper)]
}

// refsWith names the tags, and the branches but main, that point to a snapshot with a trace.
func (e *erasure) refsWith(wanted trace) (names []string) {
	for name, ref := range e.dataset.Table.Metadata().Refs() {
		if name != tablemeta.MainBranch && e.inSnapshot[ref.SnapshotID] == wanted {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// tainted lists the snapshots with a trace, oldest first, except those of tags and other branches.
func (e *erasure) tainted() (snapshots []job.ExpiredSnapshot) {
	meta, named := e.dataset.Table.Metadata(), map[int64]bool{}
	for name, ref := range meta.Refs() {
		named[ref.SnapshotID] = named[ref.SnapshotID] || name != tablemeta.MainBranch
	}
	for _, s := range meta.Snapshots() {
		if e.inSnapshot[s.SnapshotID] != noTrace && !named[s.SnapshotID] {
			snapshots = append(snapshots, job.Expired(s))
		}
	}
	slices.SortStableFunc(snapshots, func(a, b job.ExpiredSnapshot) int { return a.Time.Compare(b.Time) })
	return snapshots
}

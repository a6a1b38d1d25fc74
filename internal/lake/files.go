package lake

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Files returns the live data files of the main branch, each whole and with the deletes that apply to it.
// The slice is the caller's. The files are shared: do not change them.
func (t *Table) Files(ctx context.Context) ([]*manifest.File, error) {
	return t.FilesAt(ctx, t.Metadata().CurrentSnapshot())
}

// FilesAt is Files for any snapshot. A nil snapshot has none.
func (t *Table) FilesAt(ctx context.Context, snapshot *tablemeta.Snapshot) ([]*manifest.File, error) {
	list, _, err := t.readList(ctx, snapshot)
	if err != nil {
		return nil, t.explainMissing(ctx, err)
	}
	byManifest, err := t.readManifests(ctx, list)
	if err != nil {
		return nil, t.explainMissing(ctx, err)
	}
	live := slices.Concat(byManifest...)
	deletes := t.indexDeletes(live)
	files := make([]*manifest.File, 0, len(live))
	for _, file := range live {
		if !file.IsData() {
			continue
		}
		if applying := deletes.of(file); len(applying) > 0 {
			file = new(*file)
			file.Deletes = applying
		}
		files = append(files, file)
	}
	return files, nil
}

// deleteIndex finds the delete files of a data file by the rules of the specification's "Scan Planning".
type deleteIndex struct {
	vectors     map[string]*manifest.File
	byPath      map[string][]*manifest.File
	byPartition map[string][]*manifest.File
	global      []*manifest.File
}

func (t *Table) indexDeletes(files []*manifest.File) *deleteIndex {
	index := &deleteIndex{vectors: map[string]*manifest.File{}, byPath: map[string][]*manifest.File{}, byPartition: map[string][]*manifest.File{}}
	unpartitioned := map[int]bool{}
	for _, spec := range t.Metadata().PartitionSpecs() {
		unpartitioned[spec.ID()] = spec.IsUnpartitioned()
	}
	for _, file := range files {
		switch target := file.OnlyTarget(); {
		case file.IsData():
		case file.IsVector():
			index.vectors[target] = file
		case target != "":
			index.byPath[target] = append(index.byPath[target], file)
		case file.Content == iceberg.EntryContentEqDeletes && unpartitioned[file.SpecID]:
			index.global = append(index.global, file)
		default:
			key := file.PartitionKey()
			index.byPartition[key] = append(index.byPartition[key], file)
		}
	}
	return index
}

func (index *deleteIndex) of(data *manifest.File) (deletes []*manifest.File) {
	vector := index.vectors[data.Path]
	if vector != nil && vector.Sequence >= data.Sequence {
		deletes = append(deletes, vector)
	}
	hasVector := len(deletes) > 0
	var inPartition []*manifest.File
	if len(index.byPartition) > 0 {
		inPartition = index.byPartition[data.PartitionKey()]
	}
	for _, candidates := range [][]*manifest.File{index.byPath[data.Path], inPartition, index.global} {
		for _, file := range candidates {
			if file.Content == iceberg.EntryContentEqDeletes && file.Sequence > data.Sequence ||
				file.Content == iceberg.EntryContentPosDeletes && !hasVector && file.MayPointInto(data) {
				deletes = append(deletes, file)
			}
		}
	}
	return deletes
}

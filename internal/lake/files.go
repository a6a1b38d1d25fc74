package lake

import (
	"bytes"
	"context"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Files returns the live data files of the main branch, each whole and with the deletes that apply to it.
// The slice is the caller's. The files are shared: do not change them.
func (t *Table) Files(ctx context.Context) ([]*File, error) {
	return t.FilesAt(ctx, t.Metadata().CurrentSnapshot())
}

// FilesAt is Files for any snapshot. A nil snapshot has none.
func (t *Table) FilesAt(ctx context.Context, snapshot *table.Snapshot) ([]*File, error) {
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
	files := make([]*File, 0, len(live))
	for _, file := range live {
		if !file.isData() {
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
	vectors     map[string]*File
	byPath      map[string][]*File
	byPartition map[string][]*File
	global      []*File
}

// deletePathID is the field id of file_path in a position delete file.
const deletePathID = 2147483546

func (t *Table) indexDeletes(files []*File) *deleteIndex {
	index := &deleteIndex{vectors: map[string]*File{}, byPath: map[string][]*File{}, byPartition: map[string][]*File{}}
	unpartitioned := map[int]bool{}
	for _, spec := range t.Metadata().PartitionSpecs() {
		unpartitioned[spec.ID()] = spec.IsUnpartitioned()
	}
	for _, file := range files {
		switch target := file.OnlyTarget(); {
		case file.isData():
		case file.isVector():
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

// OnlyTarget is the one data file that a position delete file points into, if it says so.
func (f *File) OnlyTarget() string {
	if f.Content != iceberg.EntryContentPosDeletes {
		return ""
	}
	if paths := f.Columns.Of(deletePathID); f.ReferencedFile == "" && bytes.Equal(paths.Lower, paths.Upper) {
		return string(paths.Lower)
	}
	return f.ReferencedFile
}

func (index *deleteIndex) of(data *File) (deletes []*File) {
	vector := index.vectors[data.Path]
	if vector != nil && vector.Sequence >= data.Sequence {
		deletes = append(deletes, vector)
	}
	hasVector := len(deletes) > 0
	var inPartition []*File
	if len(index.byPartition) > 0 {
		inPartition = index.byPartition[data.PartitionKey()]
	}
	for _, candidates := range [][]*File{index.byPath[data.Path], inPartition, index.global} {
		for _, file := range candidates {
			if file.Content == iceberg.EntryContentEqDeletes && file.Sequence > data.Sequence ||
				file.Content == iceberg.EntryContentPosDeletes && !hasVector && file.mayPointInto(data) {
				deletes = append(deletes, file)
			}
		}
	}
	return deletes
}

func (f *File) mayPointInto(data *File) bool {
	if f.Sequence < data.Sequence {
		return false
	}
	if f.OnlyTarget() != "" {
		return true
	}
	paths := f.Columns.Of(deletePathID)
	return paths.Lower == nil || paths.Upper == nil || string(paths.Lower) <= data.Path && data.Path <= string(paths.Upper)
}

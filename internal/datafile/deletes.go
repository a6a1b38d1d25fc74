package datafile

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

type bitmap = dv.RoaringPositionBitmap

// bytesPerEqualityKey is the cost of one key in a map that has just grown.
const bytesPerEqualityKey = 64

// deleteIndex reads each delete file of a scan once, and holds it until its last data file has been opened.
type deleteIndex struct {
	table  *lake.Table
	memory int64
	// verify is ScanOptions.Verify.
	verify bool
	mu     sync.Mutex
	sets   map[string]*deleteSet
}

// deleteSet is one position-delete or Puffin file, or all of a partition's equality deletes on the same columns.
type deleteSet struct {
	files map[string]*manifest.File
	users int

	once sync.Once
	err  error
	// positions are by data file.
	positions map[string]*bitmap
	// keys give, by the hash of a key, the sequence number of its latest delete.
	keys     map[xxh3.Uint128]int64
	keyShape *parquetrow.Shape
	// blobs are those that a Puffin file's footer lists, by offset.
	blobs map[int64]puffin.BlobMetadata
}

func newDeleteIndex(tbl *lake.Table, memory int64) *deleteIndex {
	return &deleteIndex{table: tbl, memory: memory, sets: map[string]*deleteSet{}}
}

func setName(deletes *manifest.File) string {
	if deletes.Content == iceberg.EntryContentEqDeletes {
		return fmt.Sprint(deletes.PartitionKey(), deletes.EqualityIDs)
	}
	return deletes.Path
}

func (x *deleteIndex) add(data *manifest.File) {
	for _, deletes := range data.Deletes {
		name := setName(deletes)
		if x.sets[name] == nil {
			x.sets[name] = &deleteSet{files: map[string]*manifest.File{}}
		}
		x.sets[name].files[deletes.Path] = deletes
		x.sets[name].users++
	}
}

func (x *deleteIndex) take(deletes *manifest.File) *deleteSet {
	x.mu.Lock()
	defer x.mu.Unlock()
	name := setName(deletes)
	set := x.sets[name]
	if set.users--; set.users == 0 {
		delete(x.sets, name)
	}
	return set
}

// fileDeletes are the deletes of one data file.
type fileDeletes struct {
	// sequence is the data file's. Only later equality deletes apply to it.
	sequence  int64
	positions *bitmap
	equality  []equalityDeletes
}

type equalityDeletes struct {
	*deleteSet
	// data is the data file, read in the shape of the keys.
	data *parquetrow.File
}

// load returns nil for a file without deletes.
func (x *deleteIndex) load(ctx context.Context, data *openFile) (*fileDeletes, error) {
	if len(data.entry.Deletes) == 0 {
		return nil, nil
	}
	positions, err := x.positions(ctx, data.entry)
	if err != nil {
		return nil, err
	}
	all := &fileDeletes{sequence: data.entry.Sequence, positions: positions}
	for _, deletes := range data.entry.Deletes {
		if deletes.Content != iceberg.EntryContentEqDeletes {
			continue
		}
		set := x.take(deletes)
		if slices.ContainsFunc(all.equality, func(e equalityDeletes) bool { return e.deleteSet == set }) {
			continue
		}
		set.once.Do(func() { set.err = set.readKeys(ctx, x, deletes.EqualityIDs) })
		if set.err != nil {
			return nil, set.err
		}
		keys, err := data.InShape(set.keyShape)
		if err != nil {
			return nil, err
		}
		all.equality = append(all.equality, equalityDeletes{set, keys})
	}
	return all, nil
}

// positions gathers a file's position deletes and deletion vector.
func (x *deleteIndex) positions(ctx context.Context, data *manifest.File) (*bitmap, error) {
	all := dv.NewRoaringPositionBitmap()
	for _, deletes := range data.Deletes {
		if deletes.Content != iceberg.EntryContentPosDeletes {
			continue
		}
		set := x.take(deletes)
		if deletes.Format == iceberg.PuffinFile {
			vector, err := set.readVector(ctx, x, deletes)
			if err != nil {
				return nil, err
			}
			all.Or(vector)
			continue
		}
		set.once.Do(func() { set.err = set.readPositions(ctx, x, deletes) })
		if set.err != nil {
			return nil, set.err
		}
		if positions := set.positions[data.Path]; positions != nil {
			all.Or(positions)
		}
	}
	return all, nil
}

// inGroups returns the test of whether a position in these row groups is deleted, or nil if none is.
func (d *fileDeletes) inGroups(ctx context.Context, groups []int, reader *parquetrow.Reader) (func(uint64) bool, error) {
	if d == nil {
		return nil, nil
	}
	matched := dv.NewRoaringPositionBitmap()
	var key []byte
	for _, e := range d.equality {
		err := reader.Read(ctx, e.data, groups, nil, func(b *parquetrow.Batch) error {
			for i, row := range b.Rows {
				key = e.appendKey(key[:0], row)
				if sequence, ok := e.keys[xxh3.Hash128(key)]; ok && sequence > d.sequence {
					matched.Set(uint64(b.Positions[i]))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return func(position uint64) bool { return d.positions.Contains(position) || matched.Contains(position) }, nil
}

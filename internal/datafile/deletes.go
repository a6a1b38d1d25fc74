package datafile

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table/dv"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

type bitmap = dv.RoaringPositionBitmap

// bytesPerEqualityKey is the cost of one key in a map that has just grown.
const bytesPerEqualityKey = 64

// deleteIndex reads each delete file of a scan once, and holds it until its last data file has been opened.
type deleteIndex struct {
	table  *lake.Table
	memory int64
	mu     sync.Mutex
	sets   map[string]*deleteSet
}

// deleteSet is one position-delete file, or all of a partition's equality deletes on the same columns.
type deleteSet struct {
	files map[string]*lake.File
	users int

	once sync.Once
	err  error
	// positions are by data file.
	positions map[string]*bitmap
	// keys give, by the hash of a key, the sequence number of its latest delete.
	keys     map[xxh3.Uint128]int64
	keyShape *Shape
}

func newDeleteIndex(tbl *lake.Table, memory int64) *deleteIndex {
	return &deleteIndex{table: tbl, memory: memory, sets: map[string]*deleteSet{}}
}

func setName(deletes *lake.File) string {
	if deletes.Content == iceberg.EntryContentEqDeletes {
		return fmt.Sprint(deletes.PartitionKey(), deletes.EqualityIDs)
	}
	return deletes.Path
}

func (x *deleteIndex) add(data *lake.File) {
	for _, deletes := range data.Deletes {
		name := setName(deletes)
		if x.sets[name] == nil {
			x.sets[name] = &deleteSet{files: map[string]*lake.File{}}
		}
		x.sets[name].files[deletes.Path] = deletes
		x.sets[name].users++
	}
}

func (x *deleteIndex) take(deletes *lake.File) *deleteSet {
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
	positions *bitmap
	equality  []equalityDeletes
}

type equalityDeletes struct {
	*deleteSet
	// data is the data file, read in the shape of the keys.
	data *parquetFile
}

// load returns nil for a file without deletes.
func (x *deleteIndex) load(ctx context.Context, data *parquetFile) (*fileDeletes, error) {
	if len(data.file.Deletes) == 0 {
		return nil, nil
	}
	positions, err := x.positions(ctx, data.file)
	if err != nil {
		return nil, err
	}
	all := &fileDeletes{positions: positions}
	for _, deletes := range data.file.Deletes {
		if deletes.Content != iceberg.EntryContentEqDeletes {
			continue
		}
		set := x.take(deletes)
		if slices.ContainsFunc(all.equality, func(e equalityDeletes) bool { return e.deleteSet == set }) {
			continue
		}
		set.once.Do(func() { set.err = set.readKeys(ctx, x.table, deletes.EqualityIDs, x.memory) })
		if set.err != nil {
			return nil, set.err
		}
		keys, err := data.inShape(x.table, set.keyShape)
		if err != nil {
			return nil, err
		}
		all.equality = append(all.equality, equalityDeletes{set, keys})
	}
	return all, nil
}

// positions gathers a file's position deletes and deletion vector.
func (x *deleteIndex) positions(ctx context.Context, data *lake.File) (*bitmap, error) {
	all := dv.NewRoaringPositionBitmap()
	for _, deletes := range data.Deletes {
		if deletes.Content != iceberg.EntryContentPosDeletes {
			continue
		}
		set := x.take(deletes)
		if deletes.Format == iceberg.PuffinFile {
			vector, err := x.readVector(ctx, deletes)
			if err != nil {
				return nil, err
			}
			all.Or(vector)
			continue
		}
		set.once.Do(func() { set.err = set.readPositions(ctx, x.table, deletes) })
		if set.err != nil {
			return nil, set.err
		}
		if positions := set.positions[data.Path]; positions != nil {
			all.Or(positions)
		}
	}
	return all, nil
}

// inShape is a view of an open file in other columns.
func (p *parquetFile) inShape(tbl *lake.Table, shape *Shape) (*parquetFile, error) {
	sources, err := bind(tbl, p.file, shape, p.meta.Schema)
	return &parquetFile{file: p.file, source: p.source, meta: p.meta, firstRows: p.firstRows, shape: shape, sources: sources}, err
}

// inGroups returns the test of whether a position in these row groups is deleted, or nil if none is.
func (d *fileDeletes) inGroups(ctx context.Context, groups []int, reader *groupReader) (func(uint64) bool, error) {
	if d == nil {
		return nil, nil
	}
	matched := dv.NewRoaringPositionBitmap()
	var key []byte
	for _, e := range d.equality {
		err := reader.read(ctx, e.data, groups, nil, func(b *Batch) error {
			for i, row := range b.Rows {
				key = e.appendKey(key[:0], row)
				if sequence, ok := e.keys[xxh3.Hash128(key)]; ok && sequence > b.File.Sequence {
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

func (x *deleteIndex) readVector(ctx context.Context, vector *lake.File) (*bitmap, error) {
	source, err := x.table.Storage().Open(ctx, vector.Path)
	if err != nil {
		return nil, storageError(vector, err)
	}
	p := &parquetFile{file: vector, source: source}
	defer p.close()
	var positions *bitmap
	err = p.guard(func() error {
		blob, err := io.ReadAll(io.NewSectionReader(p, vector.ContentOffset, vector.ContentSize))
		if err == nil {
			positions, err = dv.DeserializeDV(blob, vector.Rows)
		}
		return err
	})
	return positions, err
}

func readWhole(ctx context.Context, tbl *lake.Table, file *lake.File, shape *Shape, visit func(Row)) error {
	p, err := openParquet(ctx, tbl, file, shape)
	if err != nil {
		return err
	}
	defer p.close()
	groups := make([]int, len(p.meta.RowGroups))
	for i := range groups {
		groups[i] = i
	}
	return new(groupReader).read(ctx, p, groups, nil, func(b *Batch) error {
		for _, row := range b.Rows {
			visit(row)
		}
		return nil
	})
}

var positionDeleteShape = sync.OnceValues(func() (*Shape, error) {
	return NewShape(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 2147483546, Name: "file_path", Type: iceberg.StringType{}, Required: true},
		iceberg.NestedField{ID: 2147483545, Name: "pos", Type: iceberg.Int64Type{}, Required: true}), false)
})

func (s *deleteSet) readPositions(ctx context.Context, tbl *lake.Table, file *lake.File) error {
	shape, err := positionDeleteShape()
	if err != nil {
		return err
	}
	s.positions = map[string]*bitmap{}
	return readWhole(ctx, tbl, file, shape, func(row Row) {
		path, _ := shape.Leaves[0].Bytes(row)
		position, _ := shape.Leaves[1].Int(row)
		if s.positions[string(path)] == nil {
			s.positions[string(path)] = dv.NewRoaringPositionBitmap()
		}
		s.positions[string(path)].Set(uint64(position))
	})
}

func (s *deleteSet) readKeys(ctx context.Context, tbl *lake.Table, ids []int, memory int64) error {
	if err := s.findKeyColumns(tbl, ids); err != nil {
		return err
	}
	s.keys = map[xxh3.Uint128]int64{}
	var key []byte
	for _, file := range s.files {
		if int64(len(s.keys))+file.Rows > memory/bytesPerEqualityKey {
			return job.Errorf(job.Failed, "the equality deletes of partition %q have more than %d keys, which is more than fit in memory; raise --memory",
				tbl.PartitionName(file), memory/bytesPerEqualityKey)
		}
		err := readWhole(ctx, tbl, file, s.keyShape, func(row Row) {
			key = s.appendKey(key[:0], row)
			hash := xxh3.Hash128(key)
			s.keys[hash] = max(s.keys[hash], file.Sequence)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findKeyColumns looks in older schemas too: a delete still applies after its column is dropped.
func (s *deleteSet) findKeyColumns(tbl *lake.Table, ids []int) error {
	selected := map[int]iceberg.Void{}
	for _, id := range ids {
		selected[id] = iceberg.Void{}
	}
	schemas := append(slices.Clone(tbl.Metadata().Schemas()), tbl.Metadata().CurrentSchema())
	for _, schema := range slices.Backward(schemas) {
		pruned, err := iceberg.PruneColumns(schema, selected, false)
		if err != nil {
			return err
		}
		shape, err := NewShape(pruned, false)
		if err == nil && len(shape.Leaves) == len(selected) && !slices.ContainsFunc(shape.Leaves, func(l *Leaf) bool { return l.Repeated }) {
			s.keyShape = shape
			return nil
		}
	}
	return fmt.Errorf("table %s has equality deletes on fields %v, which are not primitive columns of any of its schemas", tbl.Name(), ids)
}

func (s *deleteSet) appendKey(key []byte, row Row) []byte {
	for _, leaf := range s.keyShape.Leaves {
		if value, ok := leaf.Bytes(row); ok {
			key = appendByteArray(append(key, 1), value)
		} else {
			key = append(key, 0)
		}
	}
	return key
}

package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Table describes a table's live rows, and the keys that are still in their map.
func Table(ctx context.Context, env job.Env, table *lake.Table, how notation.Options) (*job.InspectResult, error) {
	dataset, err := datafile.Describe(table, env.Columns)
	if err != nil {
		return nil, err
	}
	files, err := table.Files(ctx)
	if err != nil {
		return nil, err
	}
	survey := New(env, how)
	defer survey.Close()
	mapping := rowfeature.NewMapping(dataset)
	readers := make([]rowReader, parallel.Workers())
	for i := range readers {
		readers[i].encoder.Mapping = mapping
	}
	opts := datafile.ScanOptions{Only: leavesToRead(dataset), Budget: env.Budget().Part(4)}
	err = survey.add(func(into *scan) error {
		_, err := dataset.Scan(ctx, files, opts, func(worker int, b *datafile.Batch) error {
			return readers[worker].addBatch(survey.chunkOf(worker, into, b.File.Path), dataset.ProfileOf(b), b)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	result, err := survey.Result(ctx)
	if err == nil {
		slices.SortFunc(result.Properties, func(a, b job.Property) int {
			return cmp.Or(cmp.Compare(b.Filled, a.Filled), cmp.Compare(a.Name, b.Name))
		})
		slices.Sort(result.CandidateIDs)
	}
	return result, err
}

// leavesToRead leaves out the box, which may be wrong, and the typed columns.
func leavesToRead(dataset *datafile.Dataset) []*parquetrow.Leaf {
	leaves := []*parquetrow.Leaf{dataset.Geometry, dataset.SRID, dataset.ID, tabledef.ExtraLeaf(dataset)}
	if properties := dataset.StringMap(tabledef.Properties); properties != nil {
		leaves = append(leaves, properties.Key, properties.Value)
	}
	return slices.DeleteFunc(leaves, func(leaf *parquetrow.Leaf) bool { return leaf == nil })
}

// rowReader turns rows back into features, for one worker. It is their rowfeature.Values.
type rowReader struct {
	encoder rowfeature.Encoder
	feature feature.Feature
	extent  geometry.Extent
	id      []byte
	// keys has those seen lately, and atIndex the one that last stood at each place in a map.
	keys     map[string]*feature.Key
	keyBytes int
	atIndex  []*feature.Key
}

func (r *rowReader) addBatch(c *chunk, file *spatial.Profile, b *datafile.Batch) error {
	if len(b.Rows) == 0 {
		return nil
	}
	if r.keys == nil || len(r.keys) > 2*maxKeys || r.keyBytes > 2*maxKeyBytes {
		r.keys, r.keyBytes, r.atIndex = map[string]*feature.Key{}, 0, nil
	}
	f := &r.feature
	for i, row := range b.Rows {
		f.Offset, f.ID, f.Properties = b.Positions[i], feature.Value{}, f.Properties[:0]
		if err := r.encoder.Split(row, r); err != nil {
			return err
		}
		f.Problem = r.setGeometry(file, row)
		c.Add(f)
	}
	return cmp.Or(c.Accept(b.Positions[0], 0), c.Deliver())
}

func (r *rowReader) setGeometry(file *spatial.Profile, row parquetrow.Row) (problem string) {
	wkb, err := file.WKB(row)
	if err == nil {
		err = r.extent.Measure(wkb)
	}
	box := r.extent.Box
	switch {
	case errors.Is(err, spatial.ErrNullGeometry):
		return "it has no geometry"
	case err != nil:
		return err.Error()
	case !box.IsEmpty() && !finite.Contains(box):
		return geometry.ErrNotFinite.Error()
	}
	r.feature.WKB, r.feature.Box, r.feature.SRID = wkb, box, file.SRIDOf(row)
	return ""
}

var finite = geometry.Box{MinX: -math.MaxFloat64, MinY: -math.MaxFloat64, MaxX: math.MaxFloat64, MaxY: math.MaxFloat64}

// ID implements rowfeature.Values. A stored id has its one spelling already.
func (r *rowReader) ID(text []byte, _ bool) {
	r.id = append(r.id[:0], text...)
	r.feature.ID = feature.Value{Text: r.id, Kind: feature.String}
}

// Field implements rowfeature.Values.
func (r *rowReader) Field(int, []byte) {}

// Entry implements rowfeature.Values.
func (r *rowReader) Entry(entry *parquetrow.Entry, unquoted bool) {
	kind := feature.String
	switch {
	case entry.Null:
		kind = feature.Null
	case !unquoted || len(entry.Value) == 0:
	case entry.Value[0] <= '9':
		kind = feature.Number
	default:
		kind = feature.Other
	}
	f := &r.feature
	f.Properties = append(f.Properties, feature.Property{Key: r.key(entry.Key, len(f.Properties)), Text: entry.Value, Kind: kind})
}

func (r *rowReader) key(name []byte, index int) *feature.Key {
	if index == len(r.atIndex) {
		r.atIndex = append(r.atIndex, nil)
	} else if key := r.atIndex[index]; bytes.Equal(key.Name, name) {
		return key
	}
	key := r.keys[string(name)]
	if key == nil {
		key = &feature.Key{Name: bytes.Clone(name)}
		r.keys[string(name)], r.keyBytes = key, r.keyBytes+len(name)
	}
	r.atIndex[index] = key
	return key
}

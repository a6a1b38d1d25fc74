package audit

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pairing"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// The kinds of finding of the check of validity, besides geometry's faults.
const (
	duplicateID   = "duplicate_id"
	uncheckedFile = "unchecked_file"
)

// validity looks for invalid geometries and repeated ids in one version of a table.
type validity struct {
	env job.Env
	*pass
	srid  int
	ids   []*parquetrow.Leaf
	files []*manifest.File
	// numbers has each file's place in files, and repeats a bit for each of its rows.
	numbers map[*manifest.File]int
	repeats [][]atomic.Uint64
	// unchecked has the files that could not be read, and onSphere is set if any held geographies.
	unchecked sync.Map
	onSphere  atomic.Bool
}

// checkValidity adds to the last pass. It reads every file, since an id may repeat in any two.
func (a *audit) checkValidity(ctx context.Context) (err error) {
	v := &validity{pass: a.passes[len(a.passes)-1], srid: a.result.SRID, numbers: map[*manifest.File]int{}}
	if v.files, err = v.dataset.Table.Files(ctx); err != nil {
		return err
	}
	if v.env, err = a.env.Holding(datafile.RowsIn(v.files)/8, "the marks on repeated ids"); err != nil {
		return err
	}
	for i, file := range v.files {
		v.numbers[file], v.repeats = i, append(v.repeats, make([]atomic.Uint64, file.Rows/64+1))
	}
	v.ids = tabledef.IDLeaves(v.dataset, a.env.Columns)
	pairer := pairing.New(v.env.Budget().Part(2))
	defer pairer.Close()
	rows, err := v.checkRows(ctx, pairer)
	if err != nil {
		return err
	}
	a.result.Validity = &job.Validity{RowsChecked: rows, IDsChecked: len(v.ids) > 0, EdgesChecked: !v.onSphere.Load()}
	return v.reportRepeats(ctx, pairer)
}

func (v *validity) scan(ctx context.Context, files []*manifest.File, visit func(worker int, b *datafile.Batch) error) error {
	opts := datafile.ScanOptions{Only: append([]*parquetrow.Leaf{v.dataset.Geometry, v.dataset.SRID}, v.ids...), Budget: v.env.Budget().Part(4)}
	opts.OnFileError = func(file *manifest.File, err error) error {
		if unreadableKind(err) == "" {
			return err
		}
		if _, again := v.unchecked.Swap(file, true); again {
			return nil
		}
		return v.findings.add(newFinding(file, flaw{uncheckedFile, "the validity of its rows is unknown: " + err.Error()}))
	}
	_, err := v.dataset.Scan(ctx, files, opts, visit)
	return err
}

// positionBits is the share of a row's position in a record's place. The rest numbers its file.
const positionBits = 38

// checkRows reports the invalid geometries, and gives the pairer the ids.
func (v *validity) checkRows(ctx context.Context, pairer *pairing.Pairer) (rows int64, err error) {
	validators, inputs := make([]geometry.Validator, parallel.Workers()), make([]*pairing.Input, parallel.Workers())
	for i := range inputs {
		inputs[i] = pairer.NewInput()
	}
	var done atomic.Int64
	total := datafile.RowsIn(v.files)
	err = v.scan(ctx, v.files, func(worker int, b *datafile.Batch) error {
		v.env.ReportRows("validity", done.Add(int64(len(b.Rows))), total)
		if err := v.checkGeometries(&validators[worker], b); err != nil {
			return err
		}
		return v.addIDs(inputs[worker], b)
	})
	return done.Load(), err
}

// checkGeometries passes over unreadable geometries and numbers that are not finite, which every audit reports.
func (v *validity) checkGeometries(validator *geometry.Validator, b *datafile.Batch) error {
	profile := v.dataset.ProfileOf(b)
	if validator.Spherical = profile.Spherical; profile.Spherical {
		v.onSphere.Store(true)
	}
	for i, row := range b.Rows {
		wkb, _ := profile.WKB(row)
		if found, err := validator.Check(wkb); err == nil && found.Fault != "" && found.Fault != geometry.NotFinite {
			if err := v.report(b, i, flaw{string(found.Fault), found.Fault.Reason()}, []float64{found.X, found.Y}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *validity) addIDs(input *pairing.Input, b *datafile.Batch) error {
	var key []byte
	file := uint64(v.numbers[b.File]) << positionBits
	for i, row := range b.Rows {
		if !slices.ContainsFunc(v.ids, func(id *parquetrow.Leaf) bool { _, given := id.Bytes(row); return given }) {
			continue
		}
		key = parquetrow.AppendToDigest(key[:0], row, v.ids)
		if err := input.Add(pairing.NewRecord(xxh3.Hash128(key), 0, file|uint64(b.Positions[i]), 0)); err != nil {
			return err
		}
	}
	return nil
}

// reportRepeats reads the files with a repeated id again, as the pairer has only hashes.
func (v *validity) reportRepeats(ctx context.Context, pairer *pairing.Pairer) error {
	marked := make([]atomic.Bool, len(v.files))
	err := pairer.Visit(ctx, func(_ int, group []pairing.Record) error {
		if len(group) > 1 {
			for _, record := range group {
				file, position := record.Place>>positionBits, record.Place%(1<<positionBits)
				marked[file].Store(true)
				v.repeats[file][position/64].Or(1 << (position % 64))
			}
		}
		return nil
	})
	if pairer.Close(); err != nil {
		return err
	}
	files := slices.DeleteFunc(slices.Clone(v.files), func(file *manifest.File) bool { return !marked[v.numbers[file]].Load() })
	return v.scan(ctx, files, func(_ int, b *datafile.Batch) error {
		repeats, profile := v.repeats[v.numbers[b.File]], v.dataset.ProfileOf(b)
		for i, position := range b.Positions {
			if repeats[position/64].Load()>>(position%64)&1 == 0 {
				continue
			}
			if err := v.report(b, i, flaw{duplicateID, "another row has the same id"}, firstPosition(profile, b.Rows[i])); err != nil {
				return err
			}
		}
		return nil
	})
}

// firstPosition is nil for a geometry that has none which JSON can hold.
func firstPosition(profile *spatial.Profile, row parquetrow.Row) []float64 {
	var positions geometry.Positions
	wkb, _ := profile.WKB(row)
	if positions.Read(wkb) != nil || len(positions.XY) == 0 || !(math.Abs(positions.XY[0])+math.Abs(positions.XY[1]) <= math.MaxFloat64) {
		return nil
	}
	return positions.XY[:2]
}

func (v *validity) report(b *datafile.Batch, i int, f flaw, location []float64) error {
	finding := newFinding(b.File, f)
	finding.Position, finding.Location = new(b.Positions[i]), location
	if srid := v.dataset.ProfileOf(b).SRIDOf(b.Rows[i]); srid != v.srid {
		finding.SRID = srid
	}
	var id []byte
	for n, leaf := range v.ids {
		if n > 0 {
			id = append(id, ", "...)
		}
		if column, hasText := tabledef.NewColumn(leaf); hasText {
			id, _ = column.AppendText(id, b.Rows[i])
		}
	}
	finding.AssetID = string(id)
	return v.findings.add(finding)
}

package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
)

// Tally counts rows by something that they have, such as a CRS.
type Tally map[string]int64

// Commonest returns the key with the most rows, other than the empty one.
func (t Tally) Commonest() (winner string) {
	for _, key := range slices.Sorted(maps.Keys(t)) {
		if winner == "" || t[key] > t[winner] {
			winner = key
		}
	}
	return winner
}

// CRSs counts the live rows of each CRS that something states. It reads no more
// than it must: manifests where they tell, else footers, else the column that holds the SRID.
func (d *Dataset) CRSs(ctx context.Context, budget scratch.Budget, files []*manifest.File) (Tally, error) {
	rows, names := Tally{}, make([]string, len(files))
	var unread []*manifest.File
	switch {
	case d.SRID != nil:
		for i, file := range files {
			srid, _ := statsOf(file)(d.SRID.ID).OnlyInt()
			names[i] = crs.EPSG(srid)
		}
	case d.Geometry.IsNative():
		return Tally{crs.EPSG(d.TableSRID): RowsIn(files)}, nil
	case d.Encoding == geometry.WKB:
		profiles, err := d.FileProfiles(ctx, files)
		if err != nil {
			return nil, err
		}
		for i, s := range profiles {
			names[i] = cmp.Or(s.FileCRS, crs.EPSG(d.TableSRID))
		}
	}
	for i, file := range files {
		if len(file.Deletes) == 0 && file.Rows > 0 {
			rows[names[i]] += file.Rows
		}
	}
	for i, file := range files {
		switch name := names[i]; {
		case name == "" && (d.SRID != nil || d.Encoding != geometry.WKB):
			unread = append(unread, file)
		case len(file.Deletes) == 0:
		case name == "" || rows[name] > 0 || name == crs.EPSG(d.TableSRID):
			rows[name] += file.Rows
		default: // Every row of this CRS may be deleted.
			unread = append(unread, file)
		}
	}
	err := d.countCRSs(ctx, budget, unread, rows)
	delete(rows, "")
	return rows, err
}

func (d *Dataset) countCRSs(ctx context.Context, budget scratch.Budget, files []*manifest.File, rows Tally) error {
	var mu sync.Mutex
	opts := ScanOptions{Only: []*parquetrow.Leaf{cmp.Or(d.SRID, d.Geometry)}, Budget: budget.Part(2), OnFileError: skipUnreadable}
	if d.Encoding != geometry.WKB {
		opts.Only = append(opts.Only, d.Geometry)
	}
	_, err := d.Scan(ctx, files, opts, func(_ int, b *Batch) error {
		s, srids := d.ProfileOf(b), map[int]int64{}
		for _, row := range b.Rows {
			srids[s.SRIDOf(row)]++
		}
		mu.Lock()
		defer mu.Unlock()
		for srid, n := range srids {
			rows[s.CRSName(srid)] += n
		}
		return nil
	})
	return err
}

// MainSRID returns the table's SRID, or else the one that most of its rows have, or else 0.
func (d *Dataset) MainSRID(ctx context.Context, budget scratch.Budget, files []*manifest.File) (int, error) {
	if d.TableSRID != 0 {
		return d.TableSRID, nil
	}
	rows, err := d.CRSs(ctx, budget, files)
	srid, _ := crs.SRID(rows.Commonest())
	return srid, err
}

// MainFileCRSs returns, by column, the CRS that the footers give most rows. It
// reads none if the table has no column of which only they could tell.
func (d *Dataset) MainFileCRSs(ctx context.Context, files []*manifest.File) (map[string]string, error) {
	isOpaque := func(l *parquetrow.Leaf) bool {
		return l != d.Geometry && l.ID >= 0 && spatial.MayBeGeometry(l) && !l.IsNative()
	}
	if (d.TableSRID != 0 || d.SRID != nil) && !slices.ContainsFunc(d.Leaves, isOpaque) {
		return map[string]string{}, nil
	}
	profiles, err := d.FileProfiles(ctx, files)
	if err != nil {
		return nil, err
	}
	tallies, names := map[string]Tally{}, map[string]string{}
	for i, s := range profiles {
		for column, name := range s.FileCRSs() {
			if tallies[column] == nil {
				tallies[column] = Tally{}
			}
			tallies[column][name] += files[i].Rows
		}
	}
	for column, tally := range tallies {
		names[column] = tally.Commonest()
	}
	return names, nil
}

// How many files are looked into for the encoding, and for the CRS and edges of new rows.
const sampledFiles, sampledFooters = 3, 32

// DetectEncoding returns names, with the encoding of the table's first values where
// nothing states one. A schema cannot tell WKB from Sedona's bytes, and a job
// that took one for the other would mix them in the column.
func DetectEncoding(ctx context.Context, budget scratch.Budget, tbl *lake.Table, names spatial.Columns) (spatial.Columns, error) {
	if names.Encoding != "" || tbl.Metadata().Properties()[spatial.EncodingProperty] != "" {
		return names, nil
	}
	d, err := Describe(tbl, names)
	if err != nil || d.Geometry.IsNative() {
		return names, err
	}
	for _, list := range []func(context.Context) ([]*manifest.File, error){tbl.SampleFiles, tbl.Files} {
		files, err := list(ctx)
		if err != nil {
			return names, err
		}
		encodings, err := d.firstEncodings(ctx, budget, files)
		if err != nil || len(encodings) > 0 {
			names.Encoding = encodings.Commonest()
			return names, err
		}
	}
	return names, nil
}

// firstEncodings counts the encodings of the first values in the first few files that have any.
func (d *Dataset) firstEncodings(ctx context.Context, budget scratch.Budget, files []*manifest.File) (Tally, error) {
	var mu sync.Mutex
	encodings, enough := Tally{}, errors.New("enough")
	opts := ScanOptions{Only: []*parquetrow.Leaf{d.Geometry}, KeepDeleted: true, Budget: scratch.Budget{Bytes: 32 << 20, Dir: budget.Dir}, OnFileError: skipUnreadable}
	for i, sampled := 0, 0; i < len(files) && sampled < sampledFiles; i++ {
		_, err := d.Scan(ctx, files[i:i+1], opts, func(_ int, b *Batch) (err error) {
			mu.Lock()
			defer mu.Unlock()
			for _, row := range b.Rows {
				if value, ok := d.Geometry.Bytes(row); ok {
					encodings[string(geometry.EncodingOf(value))]++
					err = enough
				}
			}
			return err
		})
		if errors.Is(err, enough) {
			sampled++
		} else if err != nil {
			return nil, err
		}
	}
	return encodings, nil
}

// DetectForNewRows is DetectEncoding for a job that adds rows. Where the table states no CRS
// or edges, they get those that a sample of its footers gives most rows.
func DetectForNewRows(ctx context.Context, budget scratch.Budget, tbl *lake.Table, names spatial.Columns) (spatial.Columns, error) {
	names, err := DetectEncoding(ctx, budget, tbl, names)
	props := tbl.Metadata().Properties()
	if err != nil || props[spatial.EncodingProperty] != "" && props[spatial.SRIDProperty] != "" {
		return names, err
	}
	d, err := Describe(tbl, names)
	if err != nil || d.Geometry.IsNative() {
		return names, err
	}
	files, err := tbl.SampleFiles(ctx)
	if err != nil {
		return names, err
	}
	var sample []*manifest.File
	for i := 0; i < len(files); i += len(files)/sampledFooters + 1 {
		sample = append(sample, files[i])
	}
	profiles, err := d.FileProfiles(ctx, sample)
	if err != nil {
		return names, err
	}
	systems, edges := Tally{}, Tally{}
	for i, s := range profiles {
		systems[s.FileCRS] += sample[i].Rows
		edges[cmp.Or(s.FileEdges, spatial.PlanarEdges)] += sample[i].Rows
	}
	delete(systems, "")
	if name := systems.Commonest(); name != "" && d.TableSRID == 0 {
		srid, known := crs.SRID(name)
		if !known {
			return names, fmt.Errorf("table %s: its files are in the CRS %s, which has no EPSG code to check new rows against; "+
				"set the table property %s to the code that new rows must have", tbl.Name(), name, spatial.SRIDProperty)
		}
		if d.SRID == nil {
			names.StatedSRID = srid
		}
	}
	switch main := edges.Commonest(); main {
	case "", spatial.PlanarEdges:
	case spatial.SphericalEdges:
		names.Edges = main
	default:
		return names, fmt.Errorf("table %s: %w", tbl.Name(), spatial.EdgesError(d.Geometry, main))
	}
	return names, nil
}

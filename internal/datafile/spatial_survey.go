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
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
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

// onlyValue returns the value of an integer column, if its statistics show just one and no null.
func onlyValue(stats manifest.ColumnStats) (int, bool) {
	if size := len(stats.Lower); size != 4 && size != 8 || !slices.Equal(stats.Lower, stats.Upper) || stats.Nulls != nil && *stats.Nulls > 0 {
		return 0, false
	}
	return int(storedInt(stats.Lower, len(stats.Lower))), true
}

// CRSs counts the live rows of each CRS that something states. It reads no more
// than it must: manifests where they tell, else footers, else the column that holds the SRID.
func (f *Dataset) CRSs(ctx context.Context, env job.Env, files []*manifest.File) (Tally, error) {
	rows, names := Tally{}, make([]string, len(files))
	var unread []*manifest.File
	switch {
	case f.SRID != nil:
		for i, file := range files {
			srid, _ := onlyValue(file.Columns.Of(f.SRID.ID))
			names[i] = crs.EPSG(srid)
		}
	case f.Geometry.IsNative():
		return Tally{crs.EPSG(f.TableSRID): RowsIn(files)}, nil
	case f.Encoding == geometry.WKB:
		spatials, err := f.FileSpatials(ctx, files)
		if err != nil {
			return nil, err
		}
		for i, s := range spatials {
			names[i] = cmp.Or(s.FileCRS, crs.EPSG(f.TableSRID))
		}
	}
	for i, file := range files {
		if len(file.Deletes) == 0 && file.Rows > 0 {
			rows[names[i]] += file.Rows
		}
	}
	for i, file := range files {
		switch name := names[i]; {
		case name == "" && (f.SRID != nil || f.Encoding != geometry.WKB):
			unread = append(unread, file)
		case len(file.Deletes) == 0:
		case name == "" || rows[name] > 0 || name == crs.EPSG(f.TableSRID):
			rows[name] += file.Rows
		default: // Every row of this CRS may be deleted.
			unread = append(unread, file)
		}
	}
	err := f.countCRSs(ctx, env, unread, rows)
	delete(rows, "")
	return rows, err
}

func (f *Dataset) countCRSs(ctx context.Context, env job.Env, files []*manifest.File, rows Tally) error {
	var mu sync.Mutex
	opts := ScanOptions{Only: []*Leaf{cmp.Or(f.SRID, f.Geometry)}, Memory: env.Memory / 2, SpillDir: env.SpillDir, OnFileError: skipUnreadable}
	if f.Encoding != geometry.WKB {
		opts.Only = append(opts.Only, f.Geometry)
	}
	_, err := f.Scan(ctx, files, opts, func(_ int, b *Batch) error {
		s, srids := f.SpatialOf(b), map[int]int64{}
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
func (f *Dataset) MainSRID(ctx context.Context, env job.Env, files []*manifest.File) (int, error) {
	if f.TableSRID != 0 {
		return f.TableSRID, nil
	}
	rows, err := f.CRSs(ctx, env, files)
	srid, _ := crs.SRID(rows.Commonest())
	return srid, err
}

// MainFileCRSs returns, by column, the CRS that the footers give most rows. It
// reads none if the table has no column of which only they could tell.
func (f *Dataset) MainFileCRSs(ctx context.Context, files []*manifest.File) (map[string]string, error) {
	isOpaque := func(l *Leaf) bool { return l != f.Geometry && l.ID >= 0 && isGeometry(l) && !l.IsNative() }
	if (f.TableSRID != 0 || f.SRID != nil) && !slices.ContainsFunc(f.Leaves, isOpaque) {
		return map[string]string{}, nil
	}
	spatials, err := f.FileSpatials(ctx, files)
	if err != nil {
		return nil, err
	}
	tallies, names := map[string]Tally{}, map[string]string{}
	for i, s := range spatials {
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

// DetectEncoding returns env.Columns, with the encoding of the table's first values where
// nothing states one. A schema cannot tell WKB from Sedona's bytes, and a job
// that took one for the other would mix them in the column.
func DetectEncoding(ctx context.Context, env job.Env, tbl *lake.Table) (job.Columns, error) {
	names := env.Columns
	if names.Encoding != "" || tbl.Metadata().Properties()[EncodingProperty] != "" {
		return names, nil
	}
	f, err := Describe(tbl, names)
	if err != nil || f.Geometry.IsNative() {
		return names, err
	}
	for _, list := range []func(context.Context) ([]*manifest.File, error){tbl.SampleFiles, tbl.Files} {
		files, err := list(ctx)
		if err != nil {
			return names, err
		}
		encodings, err := f.firstEncodings(ctx, env, files)
		if err != nil || len(encodings) > 0 {
			names.Encoding = encodings.Commonest()
			return names, err
		}
	}
	return names, nil
}

// firstEncodings counts the encodings of the first values in the first few files that have any.
func (f *Dataset) firstEncodings(ctx context.Context, env job.Env, files []*manifest.File) (Tally, error) {
	var mu sync.Mutex
	encodings, enough := Tally{}, errors.New("enough")
	opts := ScanOptions{Only: []*Leaf{f.Geometry}, KeepDeleted: true, Memory: 32 << 20, SpillDir: env.SpillDir, OnFileError: skipUnreadable}
	for i, sampled := 0, 0; i < len(files) && sampled < sampledFiles; i++ {
		_, err := f.Scan(ctx, files[i:i+1], opts, func(_ int, b *Batch) (err error) {
			mu.Lock()
			defer mu.Unlock()
			for _, row := range b.Rows {
				if value, ok := f.Geometry.Bytes(row); ok {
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
func DetectForNewRows(ctx context.Context, env job.Env, tbl *lake.Table) (job.Columns, error) {
	names, err := DetectEncoding(ctx, env, tbl)
	props := tbl.Metadata().Properties()
	if err != nil || props[EncodingProperty] != "" && props[SRIDProperty] != "" {
		return names, err
	}
	f, err := Describe(tbl, names)
	if err != nil || f.Geometry.IsNative() {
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
	spatials, err := f.FileSpatials(ctx, sample)
	if err != nil {
		return names, err
	}
	systems, edges := Tally{}, Tally{}
	for i, s := range spatials {
		systems[s.FileCRS] += sample[i].Rows
		edges[cmp.Or(s.fileEdges, PlanarEdges)] += sample[i].Rows
	}
	delete(systems, "")
	if name := systems.Commonest(); name != "" && f.TableSRID == 0 {
		srid, known := crs.SRID(name)
		if !known {
			return names, fmt.Errorf("table %s: its files are in the CRS %s, which has no EPSG code to check new rows against; "+
				"set the table property %s to the code that new rows must have", tbl.Name(), name, SRIDProperty)
		}
		if f.SRID == nil {
			names.StatedSRID = srid
		}
	}
	switch main := edges.Commonest(); main {
	case "", PlanarEdges:
	case SphericalEdges:
		names.Edges = main
	default:
		return names, fmt.Errorf("table %s: %w", tbl.Name(), errEdges(f.Geometry, main))
	}
	return names, nil
}

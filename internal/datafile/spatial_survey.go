package datafile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// skipDamaged leaves a damaged file out of a survey: the job that reads it reports it.
func skipDamaged(_ *lake.File, err error) error {
	if job.ClassOf(err) == job.Transient {
		return err
	}
	return nil
}

// tally counts votes from several goroutines.
type tally[K cmp.Ordered] struct {
	mu    sync.Mutex
	votes map[K]int64
}

// add counts the rows' keys, other than the zero one.
func (t *tally[K]) add(rows []Row, keyOf func(Row) K) {
	var none K
	votes := map[K]int64{}
	for _, row := range rows {
		if key := keyOf(row); key != none {
			votes[key]++
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, n := range votes {
		t.votes[key] += n
	}
}

func (t *tally[K]) winner() (winner K) {
	for _, key := range slices.Sorted(maps.Keys(t.votes)) {
		if t.votes[key] > t.votes[winner] {
			winner = key
		}
	}
	return winner
}

// CommonSRID returns the table's SRID, or else the one that most of its rows state, or else 0.
func (f *Format) CommonSRID(ctx context.Context, files []*lake.File, memory int64) (int, error) {
	if f.TableSRID != 0 || f.SRID == nil && f.Encoding == geometry.WKB {
		return f.TableSRID, nil
	}
	srids, source := tally[int]{votes: map[int]int64{}}, cmp.Or(f.SRID, f.Geometry)
	var mixed []*lake.File
	for _, file := range files {
		stats := file.Columns[source.ID]
		if f.SRID != nil && (len(stats.Lower) == 4 || len(stats.Lower) == 8) && slices.Equal(stats.Lower, stats.Upper) {
			srids.votes[int(storedInt(stats.Lower, len(stats.Lower)))] += file.Rows
		} else {
			mixed = append(mixed, file)
		}
	}
	_, err := f.Scan(ctx, mixed, ScanOptions{Only: []*Leaf{source}, Memory: memory, OnFileError: skipDamaged}, func(_ int, b *Batch) error {
		srids.add(b.Rows, f.SRIDOf)
		return nil
	})
	return srids.winner(), err
}

// sampledFiles is how many files DetectStorage looks into.
const sampledFiles = 3

// DetectStorage fills in names.Encoding from the table's first values, where
// nothing states it. A schema cannot tell WKB from Sedona's bytes, and a job
// that took one for the other would mix them in the column. It also takes the
// edges and CRS from GeoParquet metadata, which a rewrite would otherwise lose.
func DetectStorage(ctx context.Context, tbl *lake.Table, names job.Columns) (job.Columns, error) {
	if names.Encoding != "" || tbl.Metadata().Properties()[EncodingProperty] != "" {
		return names, nil
	}
	f, err := Describe(tbl, names)
	if err != nil || f.Geometry.IsNative() {
		return names, err
	}
	files, err := tbl.Files(ctx)
	if err != nil {
		return names, err
	}
	encodings, enough := tally[geometry.Encoding]{votes: map[geometry.Encoding]int64{}}, errors.New("enough")
	for _, file := range files[:min(len(files), sampledFiles)] {
		opts := ScanOptions{Only: []*Leaf{f.Geometry}, KeepDeleted: true, Memory: 32 << 20, OnFileError: skipDamaged}
		_, err := f.Scan(ctx, []*lake.File{file}, opts, func(_ int, b *Batch) error {
			encodings.add(b.Rows, func(row Row) geometry.Encoding {
				value, _ := f.Geometry.Bytes(row)
				return geometry.EncodingOf(value)
			})
			if slices.ContainsFunc(b.Rows, func(row Row) bool { _, ok := f.Geometry.Bytes(row); return ok }) {
				return enough
			}
			return nil
		})
		if err != nil && !errors.Is(err, enough) {
			return names, err
		}
	}
	names.Encoding = string(encodings.winner())
	if len(files) > 0 {
		names = f.adoptGeoParquet(ctx, files[0], names)
	}
	return names, nil
}

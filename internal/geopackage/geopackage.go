// Package geopackage reads a layer of a GeoPackage on all cores, and takes the file to be hostile.
package geopackage

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/feature"
)

const magic = "SQLite format 3\x00"

// Format reads the feature tables of GeoPackage 1.0 to 1.4.
var Format = &feature.Format{
	Name: "GeoPackage", Extensions: []string{".gpkg"}, Binary: true,
	Sniff:      func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
	NewScanner: feature.Parallel(cut), Layer: pickedLayer,
	Bundle: feature.SideFiles(".gpkg", []string{logPart}, []string{".gpkg-shm", ".gpkg-journal"}),
}

func pickedLayer(ctx context.Context, source *feature.Source) (name string, err error) {
	err = withFile(ctx, source, func(f file) error {
		return inspect(ctx, f.address, source.Layer, func(_ *metadata, l *layer) error {
			if !l.alone {
				name = l.name
			}
			return nil
		})
	})
	return name, err
}

// scan is the reading of one layer. One goroutine takes its records from the pages, and all cores share them.
type scan struct {
	*layer
	feature.Options
	file file
	// names are those of the properties, and id the index of the one that gives ids, or -1.
	names []string
	id    int
	// readers has one for each worker that has had a piece.
	readers []*rowReader
	// decoded counts what the pieces have read so far.
	decoded atomic.Int64

	// db knows the defaults of columns.
	db     *database
	dbLock sync.Mutex
}

func cut(ctx context.Context, source *feature.Source, pieces *feature.Pieces) error {
	return withFile(ctx, source, func(f file) error {
		s := &scan{Options: source.Options, file: f, readers: make([]*rowReader, pieces.Workers())}
		err := inspect(ctx, f.address, s.Layer, func(m *metadata, l *layer) error {
			s.layer = l
			return m.describe(l, s.Options)
		})
		if err != nil {
			return err
		}
		for _, i := range s.properties {
			s.names = append(s.names, s.columns[i].name)
		}
		s.id = slices.Index(s.names, feature.IDColumn)
		if s.db, err = openDatabase(ctx, f.address); err != nil {
			return err
		}
		defer s.db.close()
		defer func() { _ = pieces.Wait() }() // The scanner reports this.
		return s.share(pieces)
	})
}

// share hands the layer's rows to the workers.
func (s *scan) share(pieces *feature.Pieces) error {
	const pieceBytes = 256 << 10
	t := &tree{file: s.file, table: s.name}
	var started, read int64
	start := func(done int64) error {
		first := started
		started = read
		take := func(out *feature.Emitter) { out.Buffer, t.rows = t.rows, out.Buffer[:0] }
		return pieces.Go(take, done, func(out *feature.Emitter) error { return s.read(out, first) })
	}
	t.rowRead = func() error {
		if read++; len(t.rows) < pieceBytes {
			return nil
		}
		return start(t.recordSize)
	}
	if err := t.walk(s.rootPage, 0); err != nil {
		return err
	}
	return start(s.file.Size())
}

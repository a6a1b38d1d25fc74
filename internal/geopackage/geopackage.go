// Package geopackage reads a layer of a GeoPackage on all cores, and takes the file to be hostile.
package geopackage

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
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
	err = withFile(ctx, source, func(address string, _ int64) error {
		return inspect(ctx, address, source.Layer, func(_ *metadata, l *layer) error {
			if !l.alone {
				name = l.name
			}
			return nil
		})
	})
	return name, err
}

// scan is the reading of one layer.
type scan struct {
	*layer
	feature.Options
	// address is SQLite's for the file.
	address string
	size    int64
	// names are those of the columns, and id the index of the one that gives ids, or -1.
	names []string
	id    int
	// readers has one for each worker that has had a piece.
	readers []*rowReader
	// rows and decoded count what the pieces have read so far.
	rows, decoded atomic.Int64
}

// piece is a run of rows, by their keys. first is the number of its first row in the layer.
type piece struct {
	from, to     int64
	first, count int64
}

// mayHave reports whether a key can be that of one of the piece's rows. Without gaps, each is known.
func (p piece) mayHave(row, key int64) bool {
	if p.to-p.from == p.count-1 {
		return key == p.from+row
	}
	return row < p.count-1 || key == p.to
}

func cut(ctx context.Context, source *feature.Source, pieces *feature.Pieces) error {
	return withFile(ctx, source, func(address string, size int64) error {
		s := &scan{Options: source.Options, address: address, size: size, readers: make([]*rowReader, pieces.Workers())}
		return s.run(ctx, pieces)
	})
}

func (s *scan) run(ctx context.Context, pieces *feature.Pieces) error {
	err := inspect(ctx, s.address, s.Layer, func(m *metadata, l *layer) error {
		s.layer = l
		return m.describe(l, s.Options)
	})
	if err != nil {
		return err
	}
	for _, c := range s.columns {
		s.names = append(s.names, c.name)
	}
	s.id = slices.Index(s.names, feature.IDColumn)
	db, err := openDatabase(ctx, s.address)
	if err != nil {
		return err
	}
	defer db.close()
	defer s.closeReaders(pieces)
	return s.cutByKeys(db, func(p piece, last bool) error {
		done := min(s.decoded.Load(), s.size)
		if last {
			done = s.size
		}
		return pieces.Go(nil, done, func(out *feature.Emitter) error { return s.read(ctx, p, out) })
	})
}

func (s *scan) closeReaders(pieces *feature.Pieces) {
	_ = pieces.Wait() // The scanner reports this.
	for _, r := range s.readers {
		if r != nil {
			r.rows.db.close()
		}
	}
}

// cutByKeys cuts the layer into pieces. Most have a key for each number in a range, and need no pass over them.
func (s *scan) cutByKeys(db *database, start func(p piece, last bool) error) error {
	var lowest, highest, count int64
	query := fmt.Sprintf("SELECT (SELECT min(%[1]s) FROM %[2]s), (SELECT max(%[1]s) FROM %[2]s), (SELECT count(*) FROM %[2]s)", s.rowID, quoted(s.name)+" NOT INDEXED")
	err := db.each(query, func(row statement) {
		lowest, highest, count = row.column(0).integer(), row.column(1).integer(), row.column(2).integer()
	})
	if err != nil {
		return err
	} else if highest < lowest || highest-lowest != count-1 {
		return s.walkKeys(db, start)
	}
	for first := int64(0); first < count && err == nil; {
		rows := min(s.pieceRows(), count-first)
		err = start(piece{from: lowest + first, to: lowest + first + rows - 1, first: first, count: rows}, first+rows == count)
		first += rows
	}
	return err
}

// walkKeys is for keys with gaps. Keys that do not rise mean a broken tree, in which a search could miss rows.
func (s *scan) walkKeys(db *database, start func(p piece, last bool) error) error {
	keys, err := db.prepare("SELECT " + s.rowID + " FROM " + quoted(s.name) + " NOT INDEXED ORDER BY 1")
	if err != nil {
		return err
	}
	p, wanted := piece{to: math.MinInt64}, s.pieceRows()
	for {
		more, err := keys.step()
		if err != nil || !more && p.count == 0 {
			return err
		} else if !more {
			return start(p, true)
		}
		key := keys.column(0).integer()
		if p.count > 0 && key <= p.to {
			return s.outOfOrder()
		}
		if p.count == wanted {
			if err := start(p, false); err != nil {
				return err
			}
			p, wanted = piece{first: p.first + p.count}, s.pieceRows()
		}
		if p.to, p.count = key, p.count+1; p.count == 1 {
			p.from = key
		}
	}
}

func (s *scan) outOfOrder() error { return damaged("the rows of %q are out of order", s.name) }

// pieceRows follows the size of the rows so far.
func (s *scan) pieceRows() int64 {
	const pieceBytes, firstRows = 384 << 10, 64
	if rows, decoded := s.rows.Load(), s.decoded.Load(); rows > 0 {
		return max(pieceBytes*rows/decoded, 1)
	}
	return firstRows
}

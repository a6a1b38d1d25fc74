package tabular

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/iceberg-go"
	_ "modernc.org/sqlite" // It registers the driver.

	"github.com/geoberg/geoberg/export/internal/btree"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
)

// geoPackage is a file with one layer, while it is written.
type geoPackage struct {
	*Sheet
	path string
	// tx is set during inSQL.
	tx *sql.Tx
	// These are the names of the layer's table and of its own two columns.
	layer, fid, geom string
	// roots are the first pages of the layer's table, and of the three that hold its index.
	roots  [4]uint32
	index  packedIndex
	lastID int64
}

func writeGeoPackage(ctx context.Context, s *Sheet) error {
	return withGeoPackage(ctx, s, func(path string) error { return s.copyFile(path, ".gpkg") })
}

// withGeoPackage makes a temporary one, as SQLite cannot write to a stream.
func withGeoPackage(ctx context.Context, s *Sheet, use func(path string) error) error {
	folder, err := scratch.NewFolder(s.env.SpillDir)
	if err != nil {
		return err
	}
	defer folder.Close()
	path := filepath.Join(folder.Path, "export.gpkg")
	if err := buildGeoPackage(ctx, s, path); err != nil {
		return fmt.Errorf("write a GeoPackage in %s: %w", s.env.SpillDir, err)
	}
	return use(path)
}

func (s *Sheet) copyFile(path, suffix string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out, err := s.create(suffix)
	if err == nil {
		_, err = io.Copy(out, file)
	}
	return err
}

// buildGeoPackage leaves all to SQLite but the rows of the layer and of its index.
func buildGeoPackage(ctx context.Context, s *Sheet, path string) error {
	g := &geoPackage{Sheet: s, path: path, layer: layerName(s.mapping.Table.Name()), fid: s.names.claim("fid"), geom: s.names.claim("geom")}
	if err := g.inSQL(ctx, g.describe, g.createIndex, g.findRoots); err != nil {
		return err
	}
	file, err := btree.Open(path)
	if err != nil {
		return err
	}
	g.index.start(file.Table(g.roots[1]), file.Table(g.roots[2]), file.Table(g.roots[3]))
	err = g.addFeatures(ctx, file, file.Table(g.roots[0]))
	g.index.finish()
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return g.inSQL(ctx, g.noteLastID, g.noteCount, g.completeIndex)
}

func (g *geoPackage) inSQL(ctx context.Context, steps ...func(context.Context) error) error {
	// The file is of use only once it is whole, so nothing needs a journal.
	pragmas := fmt.Sprintf("_pragma=page_size(%d)&_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)", btree.PageSize)
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: g.path, RawQuery: pragmas}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	if g.tx, err = db.Begin(); err != nil {
		return err
	}
	defer g.tx.Rollback() //nolint:errcheck // It fails only after the commit.
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return g.tx.Commit()
}

func (g *geoPackage) findRoots(ctx context.Context) (err error) {
	for i, table := range [...]string{g.layer, g.indexName("_node"), g.indexName("_rowid"), g.indexName("_parent")} {
		err = cmp.Or(err, g.tx.QueryRowContext(ctx, "SELECT rootpage FROM sqlite_schema WHERE name = ?", table).Scan(&g.roots[i]))
	}
	return err
}

// noteLastID does what AUTOINCREMENT would have.
func (g *geoPackage) noteLastID(ctx context.Context) error {
	return g.exec(ctx, "INSERT INTO sqlite_sequence VALUES (?, ?)", g.layer, g.lastID)
}

// noteCount keeps the count of features as GDAL does. Without it, DuckDB's GDAL reads a large layer in a way that crashes.
func (g *geoPackage) noteCount(ctx context.Context) error {
	trigger := func(event, change string) error {
		return g.exec(ctx, fmt.Sprintf("CREATE TRIGGER %s AFTER %s ON %s BEGIN UPDATE gpkg_ogr_contents SET feature_count = feature_count %s WHERE table_name = '%s'; END",
			quoteName("trigger_"+event+"_feature_count_"+g.layer), event, quoteName(g.layer), change, strings.ReplaceAll(g.layer, "'", "''")))
	}
	return cmp.Or(
		g.exec(ctx, "CREATE TABLE gpkg_ogr_contents (table_name TEXT NOT NULL PRIMARY KEY, feature_count INTEGER DEFAULT NULL)"),
		g.exec(ctx, "INSERT INTO gpkg_ogr_contents VALUES (?, ?)", g.layer, g.lastID),
		trigger("insert", "+ 1"), trigger("delete", "- 1"))
}

// layerName is the table's without its namespace. SQLite and GeoPackage keep some beginnings for themselves.
func layerName(table string) string {
	name := usable(table[strings.LastIndexByte(table, '.')+1:])
	for _, reserved := range []string{"gpkg", "sqlite_", "rtree_"} {
		if strings.HasPrefix(strings.ToLower(name), reserved) {
			return "layer_" + name
		}
	}
	return name
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// layerRows is a group of features as the layer's table holds them.
type layerRows struct {
	row   btree.Row
	data  []byte
	ends  []int
	boxes []geometry.Box
}

func (g *geoPackage) addFeatures(ctx context.Context, file *btree.File, layer *btree.Table) error {
	adders := make([]func(*btree.Row, []byte), len(g.columns))
	for i, c := range g.columns {
		adders[i] = adderOf(c.typ)
	}
	workers := make([]layerRows, parallel.Workers())
	return g.eachGroup(ctx, func(worker int, features *group) (func() error, error) {
		l := workers[worker] // A copy, as neighbours would share a line of the cache.
		l.data, l.ends, l.boxes = l.data[:0], l.ends[:0], l.boxes[:0]
		err := features.each(func(r *record) error {
			l.row.Null()
			g.addGeometry(&l.row, r)
			for i, text := range r.values {
				if text == nil {
					l.row.Null()
				} else {
					adders[i](&l.row, text)
				}
			}
			l.data = l.row.AppendTo(l.data)
			l.ends, l.boxes = append(l.ends, len(l.data)), append(l.boxes, r.box)
			return nil
		})
		workers[worker] = l
		return func() error {
			start := 0
			for i, end := range l.ends {
				g.lastID++
				layer.Add(g.lastID, l.data[start:end])
				g.index.add(cell{g.lastID, l.boxes[i]})
				start = end
			}
			return file.Err()
		}, err
	})
}

func adderOf(t iceberg.Type) func(*btree.Row, []byte) {
	switch typeNamesOf(t).geoPackage {
	case "BOOLEAN", "MEDIUMINT", "INTEGER":
		return func(row *btree.Row, text []byte) { row.Int(integerOf(t, text)) }
	case "FLOAT":
		return func(row *btree.Row, text []byte) { row.Float(floatOf(text, 32)) }
	case "REAL":
		return func(row *btree.Row, text []byte) { row.Float(floatOf(text, 64)) }
	case "DATETIME":
		return func(row *btree.Row, text []byte) { row.Text([]byte(withMilliseconds(string(text)))) }
	}
	return (*btree.Row).Text
}

// withMilliseconds gives a timestamp the three decimals that GeoPackage asks for. It keeps any further ones.
func withMilliseconds(text string) string {
	const seconds, filled = len("2006-01-02T15:04:05"), ".000"
	clock := strings.TrimSuffix(text, "Z")
	if len(clock) < seconds || len(clock) >= seconds+len(filled) {
		return text
	}
	return clock + filled[len(clock)-seconds:] + text[len(clock):]
}

// addGeometry puts GeoPackage's header before the WKB.
func (g *geoPackage) addGeometry(row *btree.Row, r *record) {
	if r.wkb == nil {
		row.Null()
		return
	}
	const littleEndian, hasBox, empty = 1, 1 << 1, 1 << 4
	le := binary.LittleEndian
	header := le.AppendUint32(append(make([]byte, 0, 40), 'G', 'P', 0, littleEndian), uint32(g.srid))
	if r.box.IsEmpty() {
		header[3] |= empty
	} else if geometry.Type(le.Uint32(r.wkb[1:])).Kind() != geometry.Point {
		header[3] |= hasBox
		for _, side := range [...]float64{r.box.MinX, r.box.MaxX, r.box.MinY, r.box.MaxY} {
			header = le.AppendUint64(header, math.Float64bits(side))
		}
	}
	row.Blob(header, r.wkb)
}

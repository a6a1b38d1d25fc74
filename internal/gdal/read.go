package gdal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/scratch"
)

// read has ogr2ogr copy the layer into a temporary SQLite table, and emits the rows as they are committed.
//
// Of what Debian's GDAL writes, only that keeps every value. Its text formats round numbers,
// GeoPackage garbles lists, and FlatGeobuf also leaves out the features without geometry.
func (d *dataset) read(ctx context.Context, out *feature.Emitter) error {
	geometry, err := d.layer.geometry(d.source.GeometryColumn)
	if err != nil {
		return err
	}
	srid, err := d.srid(ctx, geometry)
	if err != nil || d.layer.features == 0 && d.skipsDeleted {
		return err
	}
	folder, err := scratch.NewFolder(d.source.SpillDir)
	if err != nil {
		return err
	}
	defer folder.Close()
	rows := &table{path: filepath.Join(folder.Path, "features.db"), layer: d.layer, geometry: geometry, srid: srid, kind: d.kind, out: out}
	rows.guessesUTF8 = d.lacksCodePage() && d.source.Encoding == ""
	defer rows.close()

	c := d.base
	c.program, c.args, c.drivers, c.output = "ogr2ogr", d.copyArguments(rows.path), []string{d.driver, "SQLite"}, folder.Path
	ctx, stop := context.WithCancel(ctx)
	var copying errgroup.Group
	ended := make(chan struct{})
	copying.Go(func() error {
		defer close(ended)
		_, err := d.gdal.run(ctx, c)
		return err
	})
	defer func() { stop(); <-ended }()
	if err := rows.follow(ctx, ended); err != nil {
		return err
	}
	if err := copying.Wait(); err != nil {
		return err
	}
	if err := rows.finish(ctx); err != nil {
		return err
	}
	if stated := d.layer.features; stated >= 0 && rows.count != stated && !d.skipsDeleted {
		return &feature.Refusal{Unfinished: true, Reason: fmt.Sprintf(
			"truncated or damaged: it says that it has %d features, and GDAL reads %d. Send the whole file again", stated, rows.count)}
	}
	return nil
}

// lacksCodePage is true of a Shapefile without a .cpg.
func (d *dataset) lacksCodePage() bool {
	if !d.namedByFile {
		return false
	}
	_, err := os.Stat(sideOf(d.path, ".cpg"))
	return err != nil
}

func (d *dataset) copyArguments(to string) []string {
	args := []string{
		"-f", "SQLite", "-nln", tableName, "-lco", "LAUNDER=NO", "-lco", "FID=" + rowColumn, "-lco", "GEOMETRY_NAME=geoberg_geometry",
		"-gt", "10000", "-a_srs", "NONE", "-forceNullable", "-unsetDefault", "-nomd", "-unsetFid",
	}
	if d.namedByFile {
		if hasLongIntegers(d.path) {
			args = append(args, "-oo", "ADJUST_TYPE=YES")
		}
		if d.lacksCodePage() && d.source.Encoding != "" {
			args = append(args, "-oo", "ENCODING="+notation.IconvName(d.source.Encoding))
		}
	}
	switch name := d.layer.name; {
	case d.layer.idColumn != "":
		// With -preserve_fid, GDAL would prepare a statement for each row, which doubles its time.
		return append(args, "-dialect", "OGRSQL", "-sql", "SELECT "+inOGRSQL(d.layer.idColumn)+", * FROM "+inOGRSQL(name), to, d.path)
	case d.isUndescribed:
		// The folders without placemarks come too, and may come first.
		return append(args, "-addfields", to, d.path)
	case d.isAlone:
		return append(args, to, d.path)
	case strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") || name == "":
		// As an argument it would be taken for an option.
		return append(args, "-dialect", "OGRSQL", "-sql", "SELECT * FROM "+inOGRSQL(name), to, d.path)
	}
	return append(args, to, d.path, d.layer.name)
}

func inOGRSQL(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(name) + `"`
}

// follow emits rows until GDAL has ended.
func (t *table) follow(ctx context.Context, ended <-chan struct{}) error {
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ended:
			return nil
		case <-ticker.C:
		}
		// A reader would be in the way before GDAL has turned on the write-ahead log.
		if _, err := os.Stat(t.path + "-wal"); err != nil {
			continue
		}
		// The table may not be there yet. An error that lasts comes again in finish.
		if _ = t.emitNew(ctx); t.emitErr != nil {
			return t.emitErr
		}
	}
}

// finish emits the rest, once GDAL has succeeded.
func (t *table) finish(ctx context.Context) error {
	if err := t.emitNew(ctx); err != nil && t.emitErr == nil {
		return fmt.Errorf("read GDAL's output: %w", err)
	}
	return t.emitErr
}

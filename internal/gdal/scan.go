package gdal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/geoberg/geoberg/internal/feature"
)

const maxSize = math.MaxInt64

// newScanner reads as many sources at once as it has workers and memory for.
func (k *kind) newScanner(workers int) feature.Scanner {
	if k.heldWhole {
		workers = 1
	}
	shares := semaphore.NewWeighted(int64(workers))
	return feature.Parallel(func(ctx context.Context, source *feature.Source, pieces *feature.Pieces) error {
		return pieces.Go(nil, source.Reach(maxSize), func(out *feature.Emitter) error {
			share := max(source.Memory/int64(workers), 1)
			d, err := k.open(ctx, source, share)
			if err != nil {
				return k.refusal(err)
			}
			// All of a source may be one feature, of which GDAL then has a few copies.
			taken := min((leastMemory+4*d.base.inputSize)/share+1, int64(workers))
			if err := shares.Acquire(ctx, taken); err != nil {
				return err
			}
			defer shares.Release(taken)
			d.base.memory = taken * share
			return k.refusal(d.scan(ctx, out))
		})
	})(workers)
}

func (d *dataset) scan(ctx context.Context, out *feature.Emitter) error {
	if d.namedByFile {
		if d.layer, d.isAlone = plainLayer(d.path); d.isAlone {
			return d.read(ctx, out)
		}
	}
	// To describe a document, GDAL would parse it once more.
	if d.isUndescribed = d.heldWhole && d.source.Layer == "" && hasOneLayer(io.NewSectionReader(d.source, 0, d.source.Reach(maxSize))); d.isUndescribed {
		d.layer = layer{features: -1, geometries: []geometryColumn{{crs: "EPSG:4326"}}}
	} else if err := d.describe(ctx); err != nil {
		return err
	}
	return d.read(ctx, out)
}

// pickLayer is Format.Layer.
func (k *kind) pickLayer(ctx context.Context, source *feature.Source) (string, error) {
	if k.namedByFile {
		_, err := feature.Choose([]string{stemOf(source.Name)}, source.Layer)
		return "", err
	}
	d, err := k.open(ctx, source, source.Memory)
	if err == nil {
		err = d.describe(ctx)
	}
	if err != nil || !d.hasOthers {
		return "", k.refusal(err)
	}
	return d.layer.name, nil
}

func stemOf(name string) string {
	base := name[strings.LastIndexAny(name, "/!")+1:]
	return strings.TrimSuffix(base, path.Ext(base))
}

// refusal says what an error means for the source.
func (k *kind) refusal(err error) error {
	if failed, ok := errors.AsType[*failure](err); ok {
		if k.hasSchema && strings.Contains(failed.reason, "Cannot open file") {
			return &feature.Refusal{Reason: fmt.Sprintf("its .xsd includes another file, which is not read (%s). Merge them, or send it without the .xsd", failed.reason)}
		}
		switch {
		case k.isFolder && strings.Contains(failed.reason, "Error occurred in"):
			failed.reason += ". It is damaged, or has column types of ArcGIS Pro 3.2, which need a newer GDAL than 3.6"
		case k.namedByFile && strings.Contains(failed.reason, "missing , or ]"):
			failed.reason += ". Its .prj file is damaged; send that again, or remove it and pass --srid"
		case strings.HasPrefix(failed.reason, "GDAL reports"):
			failed.reason += ". Mend it, or send the whole file again"
		}
		// Whether it is cut short or wrong, GDAL's messages do not tell.
		return &feature.Refusal{Reason: fmt.Sprintf("it cannot be read as %s: %s", k.name, failed.reason), Unfinished: true}
	} else if errors.Is(err, ErrUnavailable) {
		return &feature.Refusal{Reason: fmt.Sprintf("reading %s %v", k.name, err), Postponed: true}
	}
	return err
}

// dataset is a source on disk, and its chosen layer.
type dataset struct {
	*kind
	gdal   *installation
	source *feature.Source
	path   string
	// base is what every command on it starts from.
	base command

	layer layer
	// hasOthers says that there are other layers with geometry, and isAlone that there is no other of any kind.
	hasOthers, isAlone bool
	// isUndescribed says that the layer is the only one with features, and that its name and columns are not known.
	isUndescribed bool
}

func (k *kind) open(ctx context.Context, source *feature.Source, memory int64) (d *dataset, err error) {
	d = &dataset{kind: k, source: source}
	if d.gdal, err = find(ctx, k.driver, "SQLite"); err != nil {
		return nil, err
	}
	if d.path, err = source.Path(ctx); err != nil {
		return nil, err
	}
	if k.check != nil {
		if err := k.check(source, d.path); err != nil {
			return nil, err
		}
	}
	if k.isFolder {
		d.path = filepath.Dir(d.path)
	}
	d.base = command{drivers: []string{k.driver}, input: filepath.Dir(d.path), memory: memory, needsSandbox: k.hasSchema}
	if d.base.inputSize, err = sizeOf(d.base.input); err != nil {
		return nil, err
	}
	if k.isFolder {
		err = d.checkTables(ctx)
	}
	return d, err
}

func sizeOf(root string) (size int64, err error) {
	err = filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return size, err
}

func (d *dataset) describe(ctx context.Context, options ...string) error {
	c := d.base
	c.program, c.args = "ogrinfo", append([]string{"-ro", "-so", "-al", "-noextent", "-nomd", "-wkt_format", "WKT2_2018"}, options...)
	if d.hasSchema {
		// Counting would take a pass. The schema that GDAL works out and writes saves ogr2ogr another.
		c.args, c.output = append(c.args, "-nocount"), c.input
	}
	c.args = append(c.args, d.path)
	listing, err := d.gdal.run(ctx, c)
	if err != nil {
		return err
	}
	layers, wanted := parseLayers(listing), d.source.Layer
	d.isAlone = len(layers) == 1
	if d.namedByFile {
		wanted = ""
	} else if d.heldWhole && !d.isAlone {
		// In KML, a folder that holds only folders is a layer too.
		layers = slices.DeleteFunc(layers, func(l layer) bool { return l.features == 0 })
	}
	d.layer, d.hasOthers, err = choose(layers, wanted)
	return err
}

// srid identifies the system of a geometry column.
func (d *dataset) srid(ctx context.Context, column int) (_ int, err error) {
	stated := d.layer.geometries[column].crs
	if d.hasSchema {
		stated, err = d.gmlSystem(ctx, column)
	} else if stated == "" && d.namedByFile {
		// GDAL takes a .prj that it cannot read for none.
		stated, err = statedSystem(d.path)
	}
	if err != nil {
		return 0, err
	}
	return d.source.SRIDOf(stated)
}

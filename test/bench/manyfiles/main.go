// Command manyfiles fills gis.assets with many small files, as years of drops with no upkeep would.
package main

import (
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Each commit has one file in each of 16 buckets of 25 days. Every partition ends up with 20 files.
const daysEach, filesEach, commitsEach, rowsADay = 25, 25 * 16, 20, 160

// distinct is how many of a partition's files are written. The others are hard links to them, which take far less time.
const distinct = 2

func main() {
	warehouse := flag.String("warehouse", "", "the folder")
	files := flag.Int("files", 20_000, "about how many files")
	flag.Parse()
	if err := fill(context.Background(), *warehouse, *files); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fill(ctx context.Context, warehouse string, files int) error {
	cat, err := lake.Open(ctx, catalog.Config{Warehouse: warehouse})
	if err != nil {
		return err
	}
	defer cat.Close()
	tbl, err := tabledef.Create(ctx, cat, "gis.assets", job.TableSpec{PartitionBy: "partition_date, bucket(16, asset_id)", SRID: geometry.WGS84})
	if err != nil {
		return err
	}
	dataset, err := datafile.Describe(tbl, spatial.Columns{})
	var drops [distinct][]*manifest.File
	for drop := 0; err == nil && drop < files/filesEach; drop++ {
		added := &drops[drop%distinct]
		if drop%commitsEach < distinct {
			*added, err = write(ctx, dataset, drop)
		} else {
			*added, err = link(tbl, *added)
		}
		if err == nil {
			tbl, err = tbl.Commit(ctx, lake.Change{Operation: tablemeta.OpAppend, Add: *added})
		}
	}
	return err
}

// link gives files a second name.
func link(tbl *lake.Table, files []*manifest.File) (links []*manifest.File, err error) {
	for _, file := range files {
		linked := *file
		if linked.Path, err = tbl.NewDataPath(file.SpecID, file.Partition, "parquet"); err != nil {
			return nil, err
		}
		from, _ := pathname.Local(file.Path)
		to, _ := pathname.Local(linked.Path)
		if err := os.Link(from, to); err != nil {
			return nil, err
		}
		links = append(links, &linked)
	}
	return links, nil
}

func write(ctx context.Context, dataset *datafile.Dataset, drop int) ([]*manifest.File, error) {
	writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: scratch.Budget{Bytes: 1 << 30, Dir: os.TempDir()}})
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	input, b, random := writer.NewInput(), dataset.NewBuilder(), rand.New(rand.NewPCG(1, uint64(drop)))
	for i := range daysEach * rowsADay {
		const firstDay, microsADay = 18_000, 86_400_000_000
		day, x, y := int64(firstDay+drop/commitsEach*daysEach+i/rowsADay), 10*random.Float64(), 45+10*random.Float64()
		wkb := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(x)), math.Float64bits(y))
		b.Reset()
		if err := dataset.SetGeometry(b, wkb, geometry.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}, geometry.WGS84); err != nil {
			return nil, err
		}
		b.SetBytes(dataset.ID, fmt.Appendf(nil, "asset-%d-%d", i, drop))
		b.SetInt(dataset.LeafNamed(tabledef.PartitionDate), day)
		b.SetInt(dataset.LeafNamed(tabledef.IngestionTime), day*microsADay+int64(drop))
		b.SetMap(dataset.StringMap(tabledef.Properties), []parquetrow.Entry{{Key: []byte("name"), Value: fmt.Append(nil, i)}})
		row, err := b.AppendTo(nil)
		if err == nil {
			err = input.Add([]parquetrow.Row{row}, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return writer.Finish(ctx, dataset.Table, nil)
}

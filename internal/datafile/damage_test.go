package datafile_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// digest sums up every row that a scan gives, with its position.
func digest(t *testing.T, dataset *datafile.Dataset, files []*manifest.File, opts datafile.ScanOptions) (uint64, error) {
	t.Helper()
	var sum atomic.Uint64
	_, err := dataset.Scan(t.Context(), files, opts, func(_ int, b *datafile.Batch) error {
		for i, row := range b.Rows {
			sum.Add(xxh3.HashSeed(row, uint64(b.Positions[i])))
		}
		return nil
	})
	return sum.Load(), err
}

// eachFlip flips one bit of each byte of a file in turn, and leaves the file whole.
func eachFlip(t *testing.T, location string, check func(at int, whole []byte)) {
	t.Helper()
	path, _ := pathname.Local(location)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	random := rand.New(rand.NewPCG(3, 4))
	for at, b := range whole {
		_, err = file.WriteAt([]byte{b ^ 1<<random.IntN(8)}, int64(at))
		require.NoError(t, err)
		check(at, whole)
		_, err = file.WriteAt([]byte{b}, int64(at))
		require.NoError(t, err)
	}
}

func requireCorrupt(t *testing.T, err error, path string, at int) {
	t.Helper()
	require.ErrorContains(t, err, path, "byte %d", at)
	require.Equal(t, fault.Corrupt, fault.ClassOf(err), "byte %d: %v", at, err)
}

// hidesSeal is true of the seal's magic and the footer length before it, which no other reader looks at.
func hidesSeal(at int, whole []byte) bool {
	magic := bytes.LastIndex(whole, []byte("geoberg1"))
	return at >= magic-4 && at < magic+8
}

func TestEveryFlipInADataFileIsFoundOrChangesNothing(t *testing.T) {
	for _, codec := range []string{"zstd", "uncompressed"} {
		tbl := plainTable(t, iceberg.Properties{
			"write.parquet.compression-codec": codec, "write.parquet.row-group-limit": "12", "write.parquet.page-size-bytes": "64",
			"write.parquet.bloom-filter-enabled.column.id": "true",
		})
		assets := tabletest.Assets(t, 0, 20, 2)
		if codec == "zstd" {
			assets = assets[:8]
		}
		files := tabletest.Append(t, tbl, assets)
		dataset := tabletest.Fresh(t, tbl)
		want, err := digest(t, dataset, files, datafile.ScanOptions{Verify: true})
		require.NoError(t, err)
		eachFlip(t, files[0].Path, func(at int, whole []byte) {
			if got, err := digest(t, dataset, files, datafile.ScanOptions{}); err != nil {
				requireCorrupt(t, err, files[0].Path, at)
			} else {
				require.Equal(t, want, got, "byte %d", at)
			}
			// A verifying scan of one column finds damage anywhere.
			if _, err := digest(t, dataset, files, datafile.ScanOptions{Verify: true, Only: dataset.Leaves[1:2]}); !hidesSeal(at, whole) {
				requireCorrupt(t, err, files[0].Path, at)
			}
		})
	}
}

func TestEveryFlipInADeleteFileIsFoundOrChangesNothing(t *testing.T) {
	for _, version := range []int{2, 3} {
		tbl := plainTable(t, iceberg.Properties{"format-version": strconv.Itoa(version)})
		tabletest.Append(t, tbl, tabletest.Assets(t, 0, 20, 1))
		require.NoError(t, tabletest.Delete(t, tbl, func(id int64) bool { return id%3 == 0 }))
		dataset, files := tabletest.Fresh(t, tbl), tabletest.Files(t, tbl)
		deletes := files[0].Deletes[0]
		want, err := digest(t, dataset, files, datafile.ScanOptions{Verify: true})
		require.NoError(t, err)
		eachFlip(t, deletes.Path, func(at int, whole []byte) {
			if got, err := digest(t, dataset, files, datafile.ScanOptions{}); err != nil {
				requireCorrupt(t, err, deletes.Path, at)
			} else {
				require.Equal(t, want, got, "byte %d", at)
			}
			matters := !hidesSeal(at, whole)
			if version == 3 {
				referenced := bytes.Index(whole, []byte(files[0].Path))
				matters = at < int(deletes.ContentOffset+deletes.ContentSize) || at >= referenced && at < referenced+len(files[0].Path)
			}
			if _, err := digest(t, dataset, files, datafile.ScanOptions{Verify: true}); matters {
				requireCorrupt(t, err, deletes.Path, at)
			}
		})
	}
}

func TestAFlipInAStreamedAndSpilledPageIsFound(t *testing.T) {
	tbl := plainTable(t, iceberg.Properties{"write.parquet.compression-codec": "uncompressed"})
	assets := tabletest.Assets(t, 0, 1, 1)
	assets[0].Payload = strings.Repeat("large", 6<<20)
	files := tabletest.Append(t, tbl, assets)
	dataset, opts := tabletest.Fresh(t, tbl), datafile.ScanOptions{Budget: scratch.Budget{Bytes: 8 << 20, Dir: t.TempDir()}}
	_, err := digest(t, dataset, files, opts)
	require.NoError(t, err)

	path, _ := pathname.Local(files[0].Path)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte{0}, 20<<20)
	require.NoError(t, err)
	_, err = digest(t, dataset, files, opts)
	requireCorrupt(t, err, files[0].Path, 20<<20)
	require.ErrorContains(t, err, "column payload: the page at byte")
}

func TestACutOrMissingFileIsCorrupt(t *testing.T) {
	tbl := plainTable(t, nil)
	files := tabletest.Append(t, tbl, tabletest.Assets(t, 0, 600, 1))
	dataset := tabletest.Fresh(t, tbl)
	path, _ := pathname.Local(files[0].Path)
	for _, size := range []int64{files[0].Size / 2, 7, 0} {
		require.NoError(t, os.Truncate(path, size))
		_, err := digest(t, dataset, files, datafile.ScanOptions{})
		requireCorrupt(t, err, path, int(size))
	}
	require.NoError(t, os.Remove(path))
	_, err := digest(t, dataset, files, datafile.ScanOptions{})
	require.ErrorIs(t, err, fs.ErrNotExist)
	requireCorrupt(t, err, path, 0)
}

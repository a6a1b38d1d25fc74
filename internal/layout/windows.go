package layout

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// The windows come from a few row groups, spread evenly over all rows, so that their cost does not grow with the table.
const sampledGroups, windowsPerGroup = 96, 8

// TypicalWindows centres windows on rows of the files, the same ones each time. onFileError is that of ScanOptions.
func TypicalWindows(ctx context.Context, dataset *datafile.Dataset, budget scratch.Budget, files []datafile.FileLayout, onFileError func(*manifest.File, error) error) (sortkeys.Windows, error) {
	files = slices.SortedFunc(slices.Values(files), func(a, b datafile.FileLayout) int { return strings.Compare(a.File.Path, b.File.Path) })
	var rows, seen int64
	for _, tile := range datafile.Tiles(files...) {
		rows += tile.Rows
	}
	type pick struct {
		position int64
		index    int
	}
	random, count := rand.New(rand.NewPCG(1, 1)), 0
	picks, groups := map[*manifest.File][]pick{}, map[*manifest.File][]int{}
	var sampled []*manifest.File
	for _, file := range files {
		for i, group := range file.Groups {
			had := count
			for seen += group.Rows; int64(2*(count/windowsPerGroup)+1)*rows < 2*seen*sampledGroups; count++ {
				picks[file.File] = append(picks[file.File], pick{group.FirstRow + random.Int64N(group.Rows), count})
			}
			if count > had {
				groups[file.File] = append(groups[file.File], i)
			}
		}
		if len(groups[file.File]) > 0 {
			sampled = append(sampled, file.File)
			slices.SortFunc(picks[file.File], func(a, b pick) int { return cmp.Compare(a.position, b.position) })
		}
	}
	boxes := slices.Repeat([]geometry.Box{geometry.EmptyBox()}, count)
	opts := datafile.ScanOptions{Only: dataset.PlaceLeaves(), Groups: groups, KeepDeleted: true, Budget: budget.Part(2), OnFileError: onFileError}
	_, err := dataset.Scan(ctx, sampled, opts, func(_ int, batch *datafile.Batch) error {
		wanted := picks[batch.File]
		first, _ := slices.BinarySearchFunc(wanted, batch.Positions[0], func(p pick, position int64) int { return cmp.Compare(p.position, position) })
		for _, p := range wanted[first:] {
			if i, found := slices.BinarySearch(batch.Positions, p.position); found {
				boxes[p.index] = dataset.ProfileOf(batch).Box(batch.Rows[i])
			} else if i == len(batch.Positions) {
				break
			}
		}
		return nil
	})
	tiles := datafile.Tiles(files...)
	// Where footers have no bounds, only the sampled rows show the extent.
	for _, box := range boxes {
		tiles = append(tiles, sortkeys.Tile{Rows: 1, Box: box, HasBox: true})
	}
	return sortkeys.WindowsOn(boxes, sortkeys.WindowSide(tiles)), err
}

package layout

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spillsort"
	"github.com/geoberg/geoberg/sortkeys"
)

// Trial is files that might be rewritten together.
type Trial struct {
	Files  []datafile.FileLayout
	Within sortkeys.Surroundings
}

// Outcome is what a Trial would come to.
type Outcome struct {
	// Rows are the live ones, and RowsRead is how many of them a window would read.
	Rows     int64
	RowsRead float64
}

const (
	// A forecast holds at most maxForecastRows boxes, at forecastRowBytes each.
	maxForecastRows, forecastRowBytes = 4 << 20, 128
	// fewWindows are those that a forecast for more rows looks at.
	fewWindows = 96
	// Where more than fewLayers row groups lie on top of one another, some of them stand for all.
	fewLayers = 32
)

// forecastBin is the boxes that one trial would put in one partition.
type forecastBin struct {
	trial int
	boxes []geometry.Box
	sizes []uint32
	parts []binPart
}

// binPart is the boxes that one batch gave a bin.
type binPart struct {
	path     string
	position int64
	from, to int
}

// sortByOrigin undoes the order in which the scan's workers happened to deliver, which would move a forecast by some percent.
func (b *forecastBin) sortByOrigin() {
	slices.SortFunc(b.parts, func(a, b binPart) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.position, b.position))
	})
	boxes, sizes := make([]geometry.Box, 0, len(b.boxes)), make([]uint32, 0, len(b.sizes))
	for _, part := range b.parts {
		boxes, sizes = append(boxes, b.boxes[part.from:part.to]...), append(sizes, b.sizes[part.from:part.to]...)
	}
	b.boxes, b.sizes, b.parts = boxes, sizes, nil
}

func (b *forecastBin) add(batch *datafile.Batch, box geometry.Box, size uint32) {
	path, position := batch.File.Path, batch.Positions[0]
	if n := len(b.parts); n == 0 || b.parts[n-1].position != position || b.parts[n-1].path != path {
		b.parts = append(b.parts, binPart{path: path, position: position, from: len(b.boxes)})
	}
	b.boxes, b.sizes = append(b.boxes, box), append(b.sizes, size)
	b.parts[len(b.parts)-1].to = len(b.boxes)
}

// Forecast reads the boxes of the trials' files, and arranges them as a rewrite under a spec would. It writes nothing.
// Beyond its memory it takes only the row groups around a few windows, and if need be only some of their rows.
func Forecast(ctx context.Context, dataset *datafile.Dataset, budget scratch.Budget, order sortkeys.Order, spec iceberg.PartitionSpec,
	trials []Trial, windows sortkeys.Windows, onFileError func(*manifest.File, error) error,
) ([]Outcome, error) {
	settings, err := dataset.Settings()
	if err != nil {
		return nil, err
	}
	settings.Limits.TableRows = dataset.TableRows()
	sample := chooseGroups(trials, windows, min(cmp.Or(budget.Bytes/forecastRowBytes, maxForecastRows), maxForecastRows))
	bins, err := readBins(ctx, dataset, budget, spec, trials, sample, onFileError)
	if err != nil {
		return nil, err
	}
	read, forecasts := make([]float64, len(bins)), make([]Outcome, len(trials))
	live := make([]float64, len(trials))
	parallel.For(len(bins), func(i int) {
		bin, limits := bins[i], settings.Limits
		bin.sortByOrigin()
		limits.Surroundings = trials[bin.trial].Within
		if scale := sample.scale(bin.trial); scale > 1 {
			limits = limits.Thinned(int64(float64(len(bin.boxes))*scale), sample.shareOf(bin.trial))
		}
		tiles := sortkeys.TilesOf(order.Arrange(bin.boxes, bin.sizes, limits), bin.boxes)
		read[i] = sample.windows.RowsRead(tiles) / (sample.groupShare * sample.rowShare)
	})
	for i, bin := range bins {
		forecasts[bin.trial].RowsRead += read[i]
		live[bin.trial] += float64(len(bin.boxes)) * sample.scale(bin.trial)
	}
	for i := range forecasts {
		if forecasts[i].Rows = int64(live[i]); sample.taken[i] == 0 {
			forecasts[i].Rows = sample.rows[i]
		}
	}
	return forecasts, nil
}

// groupSample is the row groups that a forecast reads.
type groupSample struct {
	groups  map[*manifest.File][]int
	windows sortkeys.Windows
	// groupShare of the row groups around the windows are read, and rowShare of their rows are kept.
	groupShare, rowShare float64
	// rows, near and taken count all rows of each trial, those around the windows, and those that are read.
	rows, near, taken []int64
}

// scale is how many of a trial's rows there are for each that is kept.
func (s groupSample) scale(trial int) float64 {
	return float64(s.rows[trial]) / (float64(s.taken[trial]) * s.rowShare)
}

// shareOf is the share of a trial's rows around the windows that is kept.
func (s groupSample) shareOf(trial int) float64 {
	return float64(s.taken[trial]) * s.rowShare / float64(s.near[trial])
}

// keeps spreads its choice evenly, by multiples of the golden ratio.
func (s groupSample) keeps(position int64) bool {
	return float64(uint64(position)*0x9e3779b97f4a7c15>>11) < s.rowShare*(1<<53)
}

func chooseGroups(trials []Trial, windows sortkeys.Windows, maxRows int64) groupSample {
	s := groupSample{groups: map[*manifest.File][]int{}, windows: windows}
	s.rows, s.near, s.taken = make([]int64, len(trials)), make([]int64, len(trials)), make([]int64, len(trials))
	each := func(visit func(trial int, file *manifest.File, index int, group datafile.RowGroup)) {
		for t, trial := range trials {
			for _, file := range trial.Files {
				for i, group := range file.Groups {
					visit(t, file.File, i, group)
				}
			}
		}
	}
	var all, near int64
	each(func(t int, _ *manifest.File, _ int, group datafile.RowGroup) {
		all, s.rows[t] = all+group.Rows, s.rows[t]+group.Rows
	})
	isNear := func(group datafile.RowGroup) bool {
		return all <= maxRows || !group.HasBox || s.windows.Meeting(group.Box) > 0
	}
	if all > maxRows {
		s.windows = nil
		for i := 0; i < len(windows); i += max(len(windows)/fewWindows, 1) {
			s.windows = append(s.windows, windows[i])
		}
	}
	var layers float64
	each(func(t int, _ *manifest.File, _ int, group datafile.RowGroup) {
		if isNear(group) {
			near, s.near[t] = near+group.Rows, s.near[t]+group.Rows
		}
		if all > maxRows {
			layers += s.windows.Meeting(group.Box)
		}
	})
	share := min(float64(maxRows)/float64(max(near, 1)), 1)
	s.groupShare = min(max(fewLayers/max(layers, 1), share), 1)
	s.rowShare = share / s.groupShare
	// The groups of a file are neighbours, so a fixed stride could take the same place from every file.
	random := rand.New(rand.NewPCG(1, 1))
	each(func(t int, file *manifest.File, index int, group datafile.RowGroup) {
		if isNear(group) && random.Float64() < s.groupShare {
			s.groups[file], s.taken[t] = append(s.groups[file], index), s.taken[t]+group.Rows
		}
	})
	return s
}

func readBins(ctx context.Context, dataset *datafile.Dataset, budget scratch.Budget, spec iceberg.PartitionSpec, trials []Trial,
	sample groupSample, onFileError func(*manifest.File, error) error,
) ([]*forecastBin, error) {
	partitioner, err := dataset.PartitionerFor(spec)
	if err != nil {
		return nil, err
	}
	opts := datafile.ScanOptions{Only: append(dataset.PlaceLeaves(), partitioner.Sources()...), Groups: sample.groups, Budget: budget.Part(4), OnFileError: onFileError}
	type source struct {
		trial   int
		rowSize uint32
	}
	sources := map[*manifest.File]source{}
	for t, trial := range trials {
		for _, file := range trial.Files {
			var bytes int64
			for _, group := range file.Groups {
				bytes += group.PlainBytes
			}
			sources[file.File] = source{t, uint32(min(bytes/max(file.File.Rows, 1)+1, spillsort.MaxRowSize))}
		}
	}
	var mu sync.Mutex
	var key []byte
	bins := map[string]*forecastBin{}
	_, err = dataset.Scan(ctx, slices.Collect(maps.Keys(sample.groups)), opts, func(_ int, batch *datafile.Batch) error {
		from, profile := sources[batch.File], dataset.ProfileOf(batch)
		mu.Lock()
		defer mu.Unlock()
		for i, row := range batch.Rows {
			if !sample.keeps(batch.Positions[i]) {
				continue
			}
			partition, err := partitioner.Of(row)
			if err != nil {
				return err
			}
			key = datafile.AppendPartition(binary.LittleEndian.AppendUint32(key[:0], uint32(from.trial)), partition)
			bin := bins[string(key)]
			if bin == nil {
				bin = &forecastBin{trial: from.trial}
				bins[string(key)] = bin
			}
			bin.add(batch, profile.Box(row), from.rowSize)
		}
		return nil
	})
	return slices.Collect(maps.Values(bins)), err
}

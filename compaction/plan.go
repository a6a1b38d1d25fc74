// Package compaction rewrites the files whose layout costs queries the most.
package compaction

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

// maxGroupBytes bounds the work that one failure can cost, and the spill space. It is Iceberg's default.
const maxGroupBytes = 100 << 30

// goals are what a plan aims for.
type goals struct {
	// order is empty unless the user named one.
	order          sortkeys.Order
	specID         int
	unpartitioned  bool
	targetFileSize int64
	limits         sortkeys.Limits
	// cannotPrune is set where no order would let a window skip rows.
	cannotPrune bool
	// forced files, by path, are rewritten regardless.
	forced map[string]bool
	// sorted files, by path, keep the sort order that they declare.
	sorted map[string]bool
	// arrivals are the columns that tell how recent a row is.
	arrivals []arrivalColumn
	// budget bounds the bytes of all groups.
	budget int64
	// groupBytes, by partition key, makes groups smaller where another writer keeps winning the race.
	groupBytes map[string]int64
	// oldSpecBytes, if set, bounds the groups of older specs. Their rows go to many partitions,
	// so splitting them by region would leave tiny files. The next round merges what they write.
	oldSpecBytes int64
	// partitionRows are those of the partition being planned.
	partitionRows int64
}

// group is a self-contained rewrite.
type group struct {
	job.CompactGroup
	Inputs     []*manifest.File `json:"inputs"`
	PlainBytes int64            `json:"plain_bytes"`
	// Within says little for rows that move to other partitions.
	Within sortkeys.Surroundings `json:"within"`
}

func (g group) gainPerByte() float64 {
	// Every file also costs a reader about as much to open as a small row group does to read.
	return float64(g.RowsRead-g.RowsReadAfter+int64(g.Files-1)*sortkeys.MinGroupRows) / float64(max(g.Bytes, 1))
}

// partitionKey puts the files of all older specs together, as their rows will be dealt out anew.
func (g goals) partitionKey(file *manifest.File) string {
	if file.SpecID != g.specID {
		return ""
	}
	return file.PartitionKey()
}

// mergeable is equal for files that may be rewritten as one.
type mergeable struct {
	partition, labels string
	// alone is the path of a file that keeps its sort order, which merging would break.
	alone string
}

func (g goals) countSorted(files []datafile.FileLayout) (n int) {
	for _, file := range files {
		if g.sorted[file.File.Path] {
			n++
		}
	}
	return n
}

// plan returns the groups within the budget, best gain first, and the number beyond it.
func (g goals) plan(files []datafile.FileLayout) (groups []group, left int) {
	partitions := map[mergeable][]datafile.FileLayout{}
	for _, file := range files {
		key := mergeable{partition: g.partitionKey(file.File), labels: file.Labels}
		if g.sorted[file.File.Path] {
			if key.alone = file.File.Path; g.mustRewrite(file) == "" {
				continue
			}
		}
		partitions[key] = append(partitions[key], file)
	}
	keys := slices.SortedFunc(maps.Keys(partitions), func(a, b mergeable) int {
		return cmp.Or(strings.Compare(a.partition, b.partition), strings.Compare(a.labels, b.labels), strings.Compare(a.alone, b.alone))
	})
	planned := make([][]group, len(keys))
	parallel.For(len(keys), func(i int) {
		maxBytes := min(cmp.Or(g.groupBytes[keys[i].partition], maxGroupBytes), cmp.Or(g.budget, maxGroupBytes))
		if keys[i].partition == "" && g.oldSpecBytes > 0 {
			maxBytes = min(maxBytes, g.oldSpecBytes)
		}
		planned[i] = g.planPartition(partitions[keys[i]], maxBytes)
	})
	all := slices.Concat(planned...)
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(b.gainPerByte(), a.gainPerByte()) })
	budget := g.budget
	for _, candidate := range all {
		if candidate.Bytes <= budget {
			groups, budget = append(groups, candidate), budget-candidate.Bytes
		}
	}
	return groups, len(all) - len(groups)
}

func (g goals) planPartition(files []datafile.FileLayout, maxBytes int64) (groups []group) {
	slices.SortFunc(files, func(a, b datafile.FileLayout) int { return strings.Compare(a.File.Path, b.File.Path) })
	for _, file := range files {
		g.partitionRows += file.File.Rows
	}
	for _, pool := range g.byAge(files) {
		groups = append(groups, g.planPool(g.touched(pool), maxBytes)...)
	}
	return groups
}

// planPool plans files that may be merged with one another.
func (g goals) planPool(files []datafile.FileLayout, maxBytes int64) []group {
	windows := sortkeys.GuessWindows(datafile.Tiles(files...))
	whole := g.choose(files, windows)
	if whole.units == 0 {
		return nil
	}
	if whole.bytes <= maxBytes {
		return []group{g.groupOf(whole)}
	}
	// A part must be worth its rewrite by itself, or it would be rewritten on every run.
	var groups []group
	for _, part := range splitByRegion(whole.files, maxBytes) {
		if chosen := g.choose(part, windows); chosen.units > 0 {
			groups = append(groups, g.groupOf(chosen))
		}
	}
	if len(groups) == 0 && whole.bytes > g.budget {
		return []group{g.groupOf(whole)} // So that the plan counts it as beyond the budget.
	}
	return groups
}

// splitByRegion cuts files into parts of at most maxBytes, keeping neighbours together.
func splitByRegion(files []datafile.FileLayout, maxBytes int64) [][]datafile.FileLayout {
	keyed := make([]sortkeys.Keyed, len(files))
	for i, file := range files {
		keyed[i].Row = int32(i)
		if len(file.Groups) > 0 {
			keyed[i].Key = sortkeys.Hilbert.Key(file.Groups[len(file.Groups)/2].Box)
		}
	}
	sortkeys.Sort(keyed)
	sorted := make([]datafile.FileLayout, len(files))
	for i, k := range keyed {
		sorted[i] = files[k.Row]
	}
	return cluster.Pack(sorted, maxBytes, func(file datafile.FileLayout) int64 { return file.File.Size })
}

func (g goals) groupOf(s selection) group {
	planned := group{PlainBytes: s.plainBytes,
		Reasons: s.reasons, Files: len(s.files), Bytes: s.bytes, Rows: s.rows,
		RowsRead: int64(math.Round(s.rowsRead)), RowsReadAfter: int64(math.Round(g.rowsReadAfter(s)))}
	if g.sorted[s.files[0].File.Path] {
		planned.RowsReadAfter = planned.RowsRead
	}
	for _, file := range s.files {
		planned.Inputs = append(planned.Inputs, file.File)
	}
	if g.partitionKey(planned.Inputs[0]) != "" {
		planned.Within = sortkeys.Surroundings{Staying: g.partitionRows - s.rows, Replaced: datafile.Tiles(s.files...)}
	} else if g.unpartitioned {
		planned.Within.Staying = g.limits.TableRows - s.rows
	}
	return planned
}

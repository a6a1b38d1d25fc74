package sortkeys

import "math"

// Limits bound an arrangement.
type Limits struct {
	// GroupRows and GroupBytes cap a row group. Groups are smaller when rows are few.
	GroupRows  int
	GroupBytes int64
	// Files is the number of files to share the rows among.
	Files int
	// OtherRows are arranged apart, but share the files. A third of them count toward the size of a group:
	// enough to keep the footer small, while smaller groups make up for the ragged edges between the parts.
	OtherRows int64
	// TableRows is about how many rows the whole table has.
	TableRows int64
	Surroundings
}

// Surroundings are what a rewrite within one partition knows of it. They survive JSON.
type Surroundings struct {
	// Staying counts the partition's rows that are not rewritten.
	Staying int64 `json:"staying,omitempty"`
	// Replaced are the row groups that go. A window is not to read more than it did of them.
	Replaced []Tile `json:"replaced,omitempty"`
}

// Sizes of row groups in rows. Smaller groups prune better, larger ones scan and compress better.
const (
	MinGroupRows = 512
	MaxGroupRows = 8192
	// Even a small partition or table is cut finely enough for a window to skip most of its rows.
	groupsPerPartition, groupsPerTable = 32, 72

	// A window meets a row group or two in every run of a partition, so a small run gets smaller groups.
	// An exponent of 1 would read the fewest rows. One of 0.5 would take the least time, as readers parse every footer.
	runExponent = 0.62
	// A run is cut no finer than this, as its footer would cost a reader more than it saves.
	minRunGroupRows, maxRunGroups = 64, 256
)

// groupRows is the size of the row groups for so many rows.
func (l Limits) groupRows(rows int64) int64 {
	rows += l.OtherRows / 3
	partition, table := rows+l.Staying, l.TableRows-l.OtherRows/3
	size := min(ceilDiv(partition, groupsPerPartition), ceilDiv(max(table, partition), groupsPerTable))
	size = min(max(size, MinGroupRows), int64(l.GroupRows))
	finer := float64(size) * math.Pow(float64(rows)/float64(max(partition, 1)), runExponent)
	return min(size, max(int64(finer), minRunGroupRows, rows/maxRunGroups))
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

// Groups is the number of row groups that so many rows and bytes get.
func (l Limits) Groups(rows, bytes int64) int {
	return int(min(rows, max(ceilDiv(rows, l.groupRows(rows)), ceilDiv(bytes, l.GroupBytes))))
}

// exactly returns limits that give groups of one size, however many rows there are.
func (l Limits) exactly(groupRows int64) Limits {
	l.GroupRows, l.TableRows, l.Staying, l.OtherRows = int(max(groupRows, 1)), 0, 0, math.MaxInt32
	return l
}

// Thinned returns the limits under which a share of some rows falls into as many groups as all of them would.
func (l Limits) Thinned(rows int64, share float64) Limits {
	l = l.exactly(int64(float64(l.groupRows(rows)) * share))
	l.GroupBytes, l.Replaced = max(int64(float64(l.GroupBytes)*share), 1), nil
	return l
}

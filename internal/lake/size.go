package lake

import (
	"math"
	"strconv"
)

// StatedBytes is the size of the table's files as its snapshot's summary has it. Where that is silent, it is vast.
func (t *Table) StatedBytes() int64 {
	snapshot := t.Metadata().CurrentSnapshot()
	if snapshot == nil {
		return 0
	}
	if size, err := strconv.ParseInt(SummaryOf(snapshot).Properties["total-files-size"], 10, 64); err == nil {
		return size
	}
	return math.MaxInt64
}

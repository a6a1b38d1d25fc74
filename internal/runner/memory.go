package runner

import (
	"runtime/debug"

	"github.com/geoberg/geoberg/internal/job"
)

// LimitMemory keeps the process within a budget of resident memory, and returns
// the part of it that jobs may use. The rest is for what Go's limit does not
// count: the binary's own pages, SQLite and C libraries, and overshoot during a collection.
func LimitMemory(budget job.Size) int64 {
	// A kernel that maps files in huge pages makes nearly all of the binary resident.
	const binary = 112 << 20
	heap := int64(budget - binary - budget/16)
	debug.SetMemoryLimit(heap)
	// The heap is small beside the buffered rows, so by default it is collected far too often.
	debug.SetGCPercent(200)
	return heap
}

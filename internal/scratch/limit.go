package scratch

import (
	"runtime/debug"
	"sync"
)

var state struct {
	sync.Mutex
	// jobs is what jobs may use, or 0 before SetLimit. Mapped is the part that they hold outside Go's heap.
	jobs, mapped int64
	// lent is what running jobs have.
	lent int64
}

// binary is the program's own part. A kernel that maps files in huge pages makes nearly all of it resident.
const binary = 112 << 20

// SetLimit keeps the process within a budget of resident memory, and returns the part
// of it that jobs may use. The rest is for what Go's limit does not count: the
// binary's own pages, SQLite and C libraries, and overshoot during a collection.
func SetLimit(budget int64) int64 {
	state.Lock()
	defer state.Unlock()
	state.jobs = budget - binary - budget/16
	apply()
	return state.jobs
}

// CountMapped takes memory that Go cannot see out of its limit. A negative size gives it back.
func CountMapped(size int) {
	state.Lock()
	defer state.Unlock()
	state.mapped += int64(size)
	apply()
}

func apply() {
	if state.jobs > 0 {
		debug.SetMemoryLimit(state.jobs - min(state.mapped, state.jobs*3/4))
	}
}

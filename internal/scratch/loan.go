package scratch

import (
	"context"
	"fmt"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
)

// Loan is the memory of one running job. A job on a table of many files may borrow what other jobs leave unused.
type Loan struct{ share, size int64 }

// Lend gives a job its share, less what another has borrowed of it. It waits while that leaves under a quarter.
func Lend(ctx context.Context, share int64) (*Loan, error) {
	loan := &Loan{share: share}
	for !loan.start() {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return loan, nil
}

func (l *Loan) start() bool {
	state.Lock()
	defer state.Unlock()
	size := l.share
	if state.borrowed > 0 {
		size = min(size, state.jobs-state.lent)
	}
	if size < l.share/4 {
		return false
	}
	l.resize(size)
	return true
}

func (l *Loan) resize(size int64) {
	state.lent += size - l.size
	state.borrowed += max(size, l.share) - max(l.size, l.share)
	l.size = size
}

// Size is what the job may use.
func (l *Loan) Size() int64 {
	state.Lock()
	defer state.Unlock()
	return l.size
}

// Grow raises the loan to at least a size. It never waits, since two jobs could wait for each other.
func (l *Loan) Grow(size int64) error {
	state.Lock()
	defer state.Unlock()
	switch {
	case size <= l.size || state.jobs == 0:
	case size > state.jobs:
		return fmt.Errorf("pass --memory %dMiB or more, or set memory in the daemon's config", budgetFor(size)>>20)
	case size-l.size > state.jobs-state.lent:
		return fault.Errorf(fault.Transient, "other jobs leave too little of it; try again later, or raise memory in the daemon's config")
	default:
		l.resize(size)
	}
	return nil
}

// Return ends the loan.
func (l *Loan) Return() {
	state.Lock()
	defer state.Unlock()
	l.resize(0)
}

// budgetFor returns a round budget of which SetLimit leaves jobs a size.
func budgetFor(size int64) int64 {
	const step = 32 << 20
	return ((size+binary)*16/15/step + 1) * step
}

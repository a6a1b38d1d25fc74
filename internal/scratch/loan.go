package scratch

import (
	"fmt"

	"github.com/geoberg/geoberg/internal/fault"
)

// Loan is the memory of one running job. It only grows, since no job can be made to give memory back.
// So a job among others starts small, and a large one leaves enough for more to start.
type Loan struct{ size int64 }

// Shortage is the error of a job that needs memory which other jobs hold.
type Shortage struct {
	// Needs is the size of a loan that would do.
	Needs int64
}

func (Shortage) Error() string {
	return "other jobs leave too little of it; try again later, or raise memory in the daemon's config"
}

// Lend gives a job that runs alone its memory.
func Lend(size int64) *Loan {
	state.Lock()
	defer state.Unlock()
	return new(Loan).resize(size)
}

// Admit gives a job among others memory to start with, and at least what it is known to need.
// It returns nil unless so many further jobs could still start.
func Admit(needs, further int64) *Loan {
	state.Lock()
	defer state.Unlock()
	free, least := state.jobs-state.lent, leastLoan()
	// A reload may have lowered the limit.
	needs = min(max(needs, least), state.jobs)
	if free < needs+further*least && state.lent > 0 {
		return nil
	}
	return new(Loan).resize(max(needs, min(state.jobs/8, free/2)))
}

// leastLoan is what reading and encoding can take however small the budget, where four jobs can have that.
func leastLoan() int64 { return min(48<<20, state.jobs/4) }

// keptBack is what Widen leaves for the jobs to come.
func keptBack() int64 { return max(state.jobs/4, 2*leastLoan()) }

// Widest is the size to which Widen takes the loan of a job that has no company.
func Widest() int64 {
	state.Lock()
	defer state.Unlock()
	return state.jobs - keptBack()
}

func (l *Loan) resize(size int64) *Loan {
	state.lent += size - l.size
	l.size = size
	return l
}

// Size is what the job may use.
func (l *Loan) Size() int64 {
	state.Lock()
	defer state.Unlock()
	return l.size
}

// Widen raises the loan toward a size that the job could use but does not need, and returns what it then is.
func (l *Loan) Widen(size int64) int64 {
	state.Lock()
	defer state.Unlock()
	spare := state.jobs - state.lent - keptBack()
	return l.resize(max(l.size, min(size, l.size+spare))).size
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
		return fault.Errorf(fault.Transient, "%w", Shortage{size})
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

package daemon

import (
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/scratch"
)

// defaultTurn is how long a job keeps its worker from other tables.
const defaultTurn = time.Second

// tableLock is one of a table's locks.
type tableLock struct {
	table string
	lock  jobspec.Lock
}

// startReady starts, in the queue's order, the tasks that have a free table, a free worker and memory. The caller holds d.mu.
func (d *daemon) startReady() {
	running, locked := map[jobspec.Lane][]*task{}, map[tableLock]bool{}
	take := func(t *task) {
		for _, lock := range t.Request.Lock().Parts() {
			locked[tableLock{t.Request.Table, lock}] = true
		}
	}
	for _, t := range d.queue {
		if t.State == admin.Running {
			running[t.lane] = append(running[t.lane], t)
			take(t)
		}
	}
	for _, t := range d.queue {
		if t.State != admin.Queued || t.retry != nil && !t.steppedBack {
			continue
		}
		locks := t.Request.Lock().Parts()
		blocked := slices.ContainsFunc(locks, func(lock jobspec.Lock) bool { return locked[tableLock{t.Request.Table, lock}] })
		if !blocked && t.retry == nil && d.admit(t, running[t.lane]) {
			running[t.lane] = append(running[t.lane], t)
		}
		// Later jobs pass neither one that has begun, nor one that needs both locks and would starve if they took them in turn.
		if t.State == admin.Running || t.steppedBack || len(locks) > 1 {
			take(t)
		}
	}
}

// admit starts a task if its lane has room. A job that has had its turn, however slow or silent, no longer counts against other tables.
func (d *daemon) admit(t *task, running []*task) bool {
	var busy int
	var further int64
	for _, other := range running {
		if !other.hadTurn || other.Request.Table == t.Request.Table {
			busy++
		}
	}
	if busy >= d.current.Workers {
		return false
	}
	if len(running) > 0 && t.lane != jobspec.IngestLane {
		further = 1 // A row of long jobs must not leave drops without memory.
	}
	loan := scratch.Admit(t.needs, further)
	if loan != nil {
		d.start(t, loan)
	}
	return loan != nil
}

// timeTurn frees a running task's worker when its turn is over.
func (d *daemon) timeTurn(t *task) *time.Timer {
	t.hadTurn = false
	return time.AfterFunc(d.turn, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		t.hadTurn = true
		d.startReady()
	})
}

// spareFor returns the function by which a large job takes idle memory. It leaves half to the other tables that wait in its lane.
func (d *daemon) spareFor(t *task, loan *scratch.Loan) func(int64) int64 {
	return func(size int64) int64 {
		d.mu.Lock()
		defer d.mu.Unlock()
		// Most that wait in the ingest lane are polls that will find nothing.
		if t.lane != jobspec.IngestLane && slices.ContainsFunc(d.queue, func(other *task) bool {
			return other.lane == t.lane && other.State == admin.Queued && other.retry == nil && other.Request.Table != t.Request.Table
		}) {
			size = min(size, scratch.Widest()/2)
		}
		return loan.Widen(size)
	}
}

// yield sends a table's tasks to the back of the queue, in their order, so that its backlog holds up no other table.
func (d *daemon) yield(table string) {
	var others, own []*task
	for _, t := range d.queue {
		if t.Request.Table == table {
			own = append(own, t)
		} else {
			others = append(others, t)
		}
	}
	d.queue = append(others, own...)
}

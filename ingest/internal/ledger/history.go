package ledger

import (
	"slices"
	"sort"
	"strconv"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// loadKey numbers a load in the summary of a format 1 snapshot, which has no sequence number.
const loadKey = "geoberg.load"

// history is what the retained snapshots say of the commits that loaded texts.
type history struct {
	table *lake.Table
	// main has the current snapshot and its ancestors, newest first.
	main     []*tablemeta.Snapshot
	depth    map[int64]int
	byCommit map[int64]*tablemeta.Snapshot
	// So many of main's newest snapshots have removed no row without replacing it, and
	// so many cannot have brought back the rows of another snapshot.
	keeping, bringingNothing int
}

func isOurs(s *tablemeta.Snapshot) bool {
	return lake.SummaryOf(s).Properties["engine-name"] == "geoberg"
}

// commitOf returns the number by which entries know a snapshot.
func commitOf(s *tablemeta.Snapshot) int64 {
	if s.SequenceNumber != 0 {
		return s.SequenceNumber
	}
	load, _ := strconv.ParseInt(lake.SummaryOf(s).Properties[loadKey], 10, 64)
	return -load
}

func (l *Ledger) readHistory() *history {
	if l.history != nil {
		return l.history
	}
	meta := l.table.Metadata()
	snapshots := meta.Snapshots()
	h := &history{table: l.table, main: l.table.Ancestry(meta.CurrentSnapshot()), depth: map[int64]int{}, byCommit: map[int64]*tablemeta.Snapshot{}}
	for i := range snapshots {
		if s := &snapshots[i]; commitOf(s) != 0 {
			h.byCommit[commitOf(s)] = s
		}
	}
	for depth, s := range h.main {
		h.depth[s.SnapshotID] = depth
	}
	h.keeping, h.bringingNothing = h.newest(tablemeta.OpAppend), h.newest(tablemeta.OpDelete)
	l.history = h
	return h
}

// removingJobs make overwrites that remove rows without replacing them.
var removingJobs = []string{string(job.Delete), "sync", "replace"}

// newest counts the snapshots at main's head that are rewrites, geoberg's loads and repairs, or of one more operation.
func (h *history) newest(also tablemeta.Operation) int {
	for i, s := range h.main {
		op := lake.SummaryOf(s).Operation
		if op == tablemeta.OpOverwrite && slices.Contains(removingJobs, lake.SummaryOf(s).Properties[lake.JobKey]) {
			op = tablemeta.OpDelete
		}
		if (!isOurs(s) || op == tablemeta.OpDelete) && op != tablemeta.OpReplace && op != also {
			return i
		}
	}
	return len(h.main)
}

// fate is what history knows of a commit.
type fate int

const (
	// forgotten commits have expired, and the snapshots that remain do not tell.
	forgotten fate = iota
	// intact and edited commits are part of main. Since an edited one, rows may have been deleted.
	intact
	edited
	// undone and leftBehind commits are not part of main. Another engine may have copied the rows of one that is left behind.
	undone
	leftBehind
)

func (h *history) fateOf(commit int64) fate {
	own := h.byCommit[commit]
	if own != nil {
		if depth, onMain := h.depth[own.SnapshotID]; onMain && depth <= h.keeping {
			return intact
		} else if onMain {
			return edited
		}
	}
	switch since, found := h.sinceFork(commit, own); {
	case len(h.main) == 0, found && since <= h.bringingNothing:
		return undone
	case !found && (own == nil || h.main[len(h.main)-1].ParentSnapshotID != nil):
		return forgotten
	case !found && h.bringingNothing >= len(h.main)-1 && lake.SummaryOf(h.main[len(h.main)-1]).Properties["total-records"] == "0":
		return undone // The table was replaced by an empty one.
	}
	return leftBehind
}

// sinceFork counts main's snapshots since the last one before a commit that is not part of main.
func (h *history) sinceFork(commit int64, own *tablemeta.Snapshot) (since int, found bool) {
	if commit > 0 {
		since = sort.Search(len(h.main), func(i int) bool { return h.main[i].SequenceNumber < commit })
		return since, since < len(h.main)
	}
	for _, s := range h.table.Ancestry(own) {
		if since, found = h.depth[s.SnapshotID]; found {
			break
		}
	}
	return since, found
}

func (l *Ledger) fateOf(e *Entry) fate {
	f := l.readHistory().fateOf(e.commit)
	if f == forgotten && l.head.Undone.has(e.commit) {
		return undone
	}
	return f
}

// span is a range of commits, with both ends.
type span [2]int64

// spans are sorted, and apart.
type spans []span

// maxSpans keeps the head small. For a rollback that is no longer listed, the rows are the evidence.
const maxSpans = 24

func (s spans) has(commit int64) bool {
	return slices.ContainsFunc(s, func(s span) bool { return s[0] <= commit && commit <= s[1] })
}

func spansOf(commits []int64) (s spans) {
	slices.Sort(commits)
	for _, commit := range commits {
		if last := len(s) - 1; last >= 0 && commit <= s[last][1]+1 {
			s[last][1] = commit
		} else {
			s = append(s, span{commit, commit})
		}
	}
	return s[max(len(s)-maxSpans, 0):]
}

// undoneNow brings the head's list up to date with the snapshots.
func (l *Ledger) undoneNow() spans {
	h := l.readHistory()
	var commits []int64
	for _, s := range l.head.Undone {
		for commit := s[0]; commit <= s[1]; commit++ {
			if f := h.fateOf(commit); f != intact && f != edited {
				commits = append(commits, commit)
			}
		}
	}
	for commit, s := range h.byCommit {
		if isOurs(s) && h.fateOf(commit) == undone {
			commits = append(commits, commit)
		}
	}
	return spansOf(commits)
}

// nextCommit returns the number of the table's next commit.
func (l *Ledger) nextCommit() int64 {
	if meta := l.table.Metadata(); meta.Version() > 1 {
		return meta.LastSequenceNumber() + 1
	}
	last := -l.head.Loads
	for commit := range l.readHistory().byCommit {
		last = min(last, commit)
	}
	return last - 1
}

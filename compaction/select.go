package compaction

import (
	"cmp"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/sortkeys"
)

// The reasons for a rewrite.
const (
	reasonForced    = "forced"
	reasonOldSpec   = "old partitioning"
	reasonNoBounds  = "missing bounds"
	reasonOrder     = "other order"
	reasonDeletes   = "deletes"
	reasonOversized = "oversized"
	reasonOverlap   = "overlap"
	reasonSmall     = "small files"
)

const (
	// Files are well sized between these shares of the target, as in Iceberg's own rewrite.
	smallShare, oversizedShare = 0.75, 1.8
	// tierRatio bounds write amplification: good files are merged only with at
	// least a third of their size, unless they are tiny. Runs so settle in levels.
	tierRatio = 3
	tinyBytes = 256 << 10
	// Rewriting a whole partition must save minGain of what a window reads, and a part of it
	// proportionally less.
	minGain = 0.25
	// groupsPerWindow is how many row groups of freshly packed files a window meets.
	groupsPerWindow = 1.5
)

// unit is files that are chosen together: one run of geoberg's, or one file of another writer.
type unit struct {
	files            []datafile.FileLayout
	rows, bytes      int64
	plainBytes       int64
	rowsRead         float64
	arranged, picked bool
}

func (u *unit) add(file datafile.FileLayout, windows sortkeys.Windows) {
	u.files = append(u.files, file)
	u.rows, u.bytes = u.rows+file.File.Rows, u.bytes+file.File.Size
	for _, group := range file.Groups {
		u.plainBytes += group.PlainBytes
	}
	u.rowsRead += windows.RowsRead(datafile.Tiles(file))
}

// selection sums the units to rewrite.
type selection struct {
	unit
	units   int
	reasons []string
	// largestRun is the largest unit that geoberg has already arranged.
	largestRun unit
}

func (s selection) with(u *unit) selection {
	s.rows, s.bytes, s.plainBytes, s.rowsRead = s.rows+u.rows, s.bytes+u.bytes, s.plainBytes+u.plainBytes, s.rowsRead+u.rowsRead
	s.units++
	if u.arranged && u.rows > s.largestRun.rows {
		s.largestRun = *u
	}
	return s
}

func (s *selection) pick(reason string, units ...*unit) {
	for _, u := range units {
		*s, u.picked = s.with(u), true
		s.files = append(s.files, u.files...)
		if !slices.Contains(s.reasons, reason) {
			s.reasons = append(s.reasons, reason)
		}
	}
}

// rowsReadAfter estimates what a window will read of the rewritten rows. Where
// geometries overlap by nature, an arranged run shows how good it can get.
func (g goals) rowsReadAfter(s selection) float64 {
	if g.cannotPrune {
		return s.rowsRead
	}
	g.limits.Staying = g.partitionRows - s.rows
	groups := max(g.limits.Groups(s.rows, s.plainBytes), 1)
	return min(max(groupsPerWindow*float64(s.rows)/float64(groups), s.largestRun.rowsRead), s.rowsRead)
}

// choose picks the files of one partition that are worth a rewrite.
func (g goals) choose(files []datafile.FileLayout, windows sortkeys.Windows) selection {
	var chosen selection
	var units []*unit
	runs := map[string]*unit{}
	for _, file := range files {
		reason := g.mustRewrite(file)
		u := runs[file.Run]
		if u == nil || reason != "" {
			u = &unit{}
		}
		u.add(file, windows)
		switch {
		case reason != "":
			chosen.pick(reason, u)
		case len(u.files) == 1:
			units = append(units, u)
			if u.arranged = file.Run != "" && file.Order == cmp.Or(g.order, sortkeys.Packed); u.arranged {
				runs[file.Run] = u
			}
		}
	}
	g.pickOverlapping(&chosen, units)
	g.pickSmall(&chosen, slices.DeleteFunc(units, func(u *unit) bool { return u.picked }))
	scatters := !g.unpartitioned && slices.Contains(chosen.reasons, reasonOldSpec)
	if filesAfter := chosen.bytes/g.targetFileSize + 1; 2*filesAfter <= int64(len(chosen.files)) && !scatters && !slices.Contains(chosen.reasons, reasonSmall) {
		chosen.reasons = append(chosen.reasons, reasonSmall)
	}
	return chosen
}

// mustRewrite gives the reason, if any, that holds for a file whatever its neighbours are.
func (g goals) mustRewrite(layout datafile.FileLayout) string {
	file := layout.File
	var size int64
	for _, group := range layout.Groups {
		size += group.Bytes
	}
	canSplit := len(layout.Groups) > 1 || layout.Run == "" && file.Rows > 1
	switch {
	case g.forced[file.Path]:
		return reasonForced
	case file.SpecID != g.specID:
		return reasonOldSpec
	case isWorthPurging(file):
		return reasonDeletes
	case layout.LacksBounds:
		return reasonNoBounds
	case canSplit && float64(size) > oversizedShare*float64(g.targetFileSize):
		return reasonOversized
	// Packed promises only good pruning, which another writer's file may have.
	case g.order != "" && layout.Order != g.order && (layout.Order != "" || g.order != sortkeys.Packed):
		return reasonOrder
	}
	return ""
}

// pickOverlapping takes the worst laid out units, for as long as the rows saved pay for the rows rewritten.
func (g goals) pickOverlapping(chosen *selection, units []*unit) {
	all := *chosen
	for _, u := range units {
		all = all.with(u)
	}
	price := minGain * all.rowsRead / float64(max(all.rows, 1))
	worth := func(s selection) float64 { return s.rowsRead - g.rowsReadAfter(s) - price*float64(s.rows) }

	slices.SortStableFunc(units, func(a, b *unit) int {
		return cmp.Compare(b.rowsRead*float64(a.rows), a.rowsRead*float64(b.rows))
	})
	trial, best, count := *chosen, worth(*chosen), 0
	for i, u := range units {
		trial = trial.with(u)
		if run := trial.largestRun.rows; worth(trial) > best && run <= tierRatio*(trial.rows-run) {
			best, count = worth(trial), i+1
		}
	}
	chosen.pick(reasonOverlap, units[:count]...)
}

// pickSmall takes small units, smallest first, where that leaves fewer files.
func (g goals) pickSmall(chosen *selection, units []*unit) {
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(a.bytes, b.bytes) })
	trial, count := *chosen, 0
	for i, u := range units {
		if float64(u.bytes) >= smallShare*float64(g.targetFileSize) {
			break
		}
		inTier := u.bytes <= max(tierRatio*trial.bytes, tinyBytes)
		trial = trial.with(u)
		if filesAfter := (trial.bytes + g.targetFileSize - 1) / g.targetFileSize; inTier && filesAfter < int64(trial.units) {
			count = i + 1
		}
	}
	chosen.pick(reasonSmall, units[:count]...)
}

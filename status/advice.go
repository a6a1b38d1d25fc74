package status

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize/english"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/sortkeys"
)

// A layout is worth mending once a window reads notableRatio times the rows of a better one, and notableRows more.
const (
	notableRatio = 1.5
	notableRows  = 4 * sortkeys.MinGroupRows
)

// The causes that status finds itself. Compaction's reasons give the others.
const (
	causePartitioning = "partitioning"
	causeOverlap      = "overlap"
	causeDeletes      = "deletes"
	causeNoBox        = "no box"
)

// AddCompaction records what a dry run of compaction found.
func AddCompaction(s *job.TableStatus, plan *job.CompactResult) {
	if s.CompactableFiles = plan.FilesRewritten; s.CompactableFiles > 0 {
		s.CompactedScore = plan.LayoutScore
	}
	s.GroupsLeft, s.FilesInSortOrder, s.LeftOut = plan.GroupsLeft, plan.FilesInSortOrder, plan.LeftOut
	s.MergeableDeletes, s.DeadDeleteFiles = plan.DeletesMerged, plan.DeleteFilesRemoved
	for _, group := range plan.Groups {
		s.CompactionReasons = append(s.CompactionReasons, group.Reasons...)
	}
	slices.Sort(s.CompactionReasons)
	s.CompactionReasons = slices.Compact(s.CompactionReasons)
	// The planner only guesses from bounds that rows would lie better. The dry run has arranged them.
	if !compactionPrunes(s) {
		s.CompactionReasons = slices.DeleteFunc(s.CompactionReasons, func(reason string) bool { return reason == causeOverlap })
	}
}

// compactionPrunes reports whether a window would read at least a hundredth less.
func compactionPrunes(s *job.TableStatus) bool { return s.CompactedScore < 0.99*s.LayoutScore }

// adviser writes the lines of advice on one table.
type adviser struct {
	*job.TableStatus
	flags []string
}

// Advise renews each table's causes, and what to do next in the order to do it.
// Every command ends with the flags, which say where the tables are.
func Advise(result *job.StatusResult, flags []string) {
	for i := range result.Tables {
		adviseOn(&result.Tables[i], flags)
	}
}

func adviseOn(s *job.TableStatus, flags []string) {
	s.Advice, s.Causes = []string{}, []string{}
	if s.NoGeometry {
		return
	}
	a := adviser{s, flags}
	a.onTrouble()
	// A damaged table needs its old snapshots, and its rewrites would fail.
	if s.Error == "" && s.Halted == "" && s.DamagedFiles == 0 && !s.Awaited {
		a.onLayout()
		a.onHistory()
	}
}

func (a adviser) say(format string, args ...any) {
	a.Advice = append(a.Advice, fmt.Sprintf(format, args...))
}

// command puts the table's name after the verb, and quotes each word for a shell.
func (a adviser) command(verb string, args ...string) string {
	return "`geoberg " + verb + " " + shellescape.QuoteCommand(slices.Concat([]string{a.Name}, args, a.flags)) + "`"
}

func (a adviser) onTrouble() {
	switch {
	case a.Halted != "":
		a.say("The daemon has halted its jobs: %s. Run %s, repair the table, then %s.", a.Halted, a.command("audit", "--full"), a.command("jobs resume"))
	case a.Error != "":
		a.say("Some of it cannot be read. Run %s to find all that is wrong.", a.command("audit", "--full"))
	case a.Paused:
		a.say("Its jobs are paused. Run %s.", a.command("jobs resume"))
	}
	if a.DamagedFiles > 0 {
		a.say("The last audit found %s. Restore from a backup, roll the table back or load the rows again, as the manual's page on damage shows. Then run %s.",
			plural(a.DamagedFiles, "damaged file"), a.command("audit", "--full"))
	} else if a.Findings > 0 {
		a.say("The last audit left %s, so queries may miss rows. Run %s.", plural(a.Findings, "finding"), a.command("audit", "--repair"))
	}
	if a.Feed != nil && a.Feed.Quiet {
		a.say("No drop has come for over %s. Check its producer, or change expect_drops_every in the config.", a.Feed.ExpectedEvery)
	}
	if a.RefusedFiles > 0 {
		a.say("The last ingest refused %s. Run %s to find that job, whose result says why.", plural(int64(a.RefusedFiles), "file"), a.command("jobs list"))
	}
	if a.Quarantined > 0 {
		a.say("Its quarantine holds %s that ingest could not store. Run %s to see why.", plural(a.Quarantined, "feature"), a.command("quarantine list"))
	}
	if len(a.Unfilled) > 0 {
		var flags []string
		for _, column := range a.Unfilled {
			flags = append(flags, "--add-column="+column)
		}
		a.say("Other engines see nulls in %s, as the values of some rows are still in the map. Run %s.",
			plural(int64(len(a.Unfilled)), "column"), a.command("table alter", flags...))
	}
	if len(a.LeftOut) > 0 {
		a.say("Compaction leaves out %s, such as %s: %s. Run %s to list them.",
			plural(int64(len(a.LeftOut)), "file"), path.Base(a.LeftOut[0].File), a.LeftOut[0].Reason, a.command("audit"))
	}
	for _, run := range a.Runs {
		switch {
		case run.State != "failed" || run.Error == a.Halted:
		case run.Kind == job.Ingest:
			a.say("The last ingest failed: %s. Run %s to see which, and send its files again.", run.Error, a.command("jobs list"))
		default:
			a.say("The last %s failed: %s. Run %s to try again.", run.Kind, run.Error, a.command(string(run.Kind)))
		}
	}
}

func (a adviser) isWorse(score, than float64) bool {
	return score > notableRatio*than && (score-than)*float64(a.Rows) > notableRows
}

// onLayout gives the cheapest cure that comes near the best layout.
func (a adviser) onLayout() {
	var order []string
	if a.FilesInSortOrder > 0 {
		order = []string{"--sort", string(sortkeys.Packed)}
	}
	if a.NoBox && a.isWorse(a.LayoutScore, a.BestScore) {
		a.Causes = append(a.Causes, causeNoBox)
		a.say("It has no box columns, so every window reads all rows. Run %s, then %s. A window would read about %s of the rows.",
			a.command("table alter", "--add-box", "flat"), a.command("compact", order...), job.Percent(a.PartitionedScore))
		return
	}
	// A budget hides how far compaction would get in the end.
	outOfReach := a.isWorse(a.CompactedScore, a.BestScore) && a.GroupsLeft == 0
	byPartitions := a.isWorse(a.PartitionedScore, a.BestScore) && a.isWorse(a.CompactedScore, a.BestScore)
	a.findCauses(byPartitions)
	switch {
	case byPartitions:
		a.say("Its partitioning, %s, makes a window read %s of the rows however they are sorted. Without it a window would read about %s. "+
			"Unless your queries name a partition and no place, run %s, then %s.", a.Partitioning, job.Percent(a.PartitionedScore), job.Percent(a.BestScore),
			a.command("table alter", "--partition-by", "none"), a.command("compact", order...))
	case outOfReach && order != nil:
		a.say("Compaction keeps %s in the table's declared sort order. If windows matter more than that order, run %s. A window would read about %s of the rows.",
			plural(int64(a.FilesInSortOrder), "file"), a.command("compact", order...), job.Percent(a.PartitionedScore))
	case outOfReach && a.isWorse(a.CompactedScore, a.PartitionedScore):
		a.say("Its files overlap more than a usual compaction mends. Run %s to rewrite them all. A window would read about %s of the rows.",
			a.command("compact", "--force"), job.Percent(a.PartitionedScore))
	default:
		a.onCompaction()
	}
}

func (a adviser) findCauses(byPartitions bool) {
	if byPartitions {
		a.Causes = append(a.Causes, causePartitioning)
	}
	if a.isWorse(a.LayoutScore, a.PartitionedScore) && !slices.Contains(a.CompactionReasons, "old partitioning") {
		a.Causes = append(a.Causes, causeOverlap)
	}
	if a.MergeableDeletes+a.DeadDeleteFiles > 0 {
		a.Causes = append(a.Causes, causeDeletes)
	}
	for _, reason := range a.CompactionReasons {
		if !slices.Contains(a.Causes, reason) {
			a.Causes = append(a.Causes, reason)
		}
	}
}

func (a adviser) onCompaction() {
	var work []string
	if len(a.CompactionReasons) > 0 {
		work = append(work, fmt.Sprintf("rewrite %s (%s)", plural(int64(a.CompactableFiles), "file"), strings.Join(a.CompactionReasons, ", ")))
	}
	if a.MergeableDeletes > 0 {
		work = append(work, "merge the deletes of "+plural(int64(a.MergeableDeletes), "file"))
	}
	if a.DeadDeleteFiles > 0 {
		work = append(work, "drop "+plural(int64(a.DeadDeleteFiles), "dead delete file"))
	}
	switch {
	case a.GroupsLeft > 0:
		a.say("It needs more compaction than max_bytes allows in one run. Run %s.", a.command("compact", "--max-bytes", "0"))
	case compactionPrunes(a.TableStatus):
		a.say("Run %s to %s. A window would read about %s of the rows.", a.command("compact"), english.WordSeries(work, "and"), job.Percent(a.CompactedScore))
	case work != nil:
		a.say("Run %s to %s.", a.command("compact"), english.WordSeries(work, "and"))
	}
}

func (a adviser) onHistory() {
	if a.ExpirableSnapshots > 0 {
		a.say("Run %s to drop %s and free %s.", a.command("expire"), plural(int64(a.ExpirableSnapshots), "snapshot"), job.Size(a.ReclaimableBytes))
	} else if a.ReclaimableBytes > 0 {
		a.say("It has %s of files that it no longer needs. Run %s, which deletes them or says what holds them back.", job.Size(a.ReclaimableBytes), a.command("expire"))
	}
	for _, writer := range a.Writers {
		a.say("The progress of the %s writer %s, which last committed to %s on %s, holds back %s and about %s. If the writer is retired, run %s.",
			writer.Engine, writer.ID, writer.Branch, writer.LastCommit.Format(time.DateOnly), plural(int64(writer.SnapshotsHeld), "snapshot"),
			job.Size(writer.BytesHeld), a.command("expire", "--release-writer", writer.ID))
	}
}

func plural(n int64, noun string) string { return english.Plural(int(n), noun, "") }

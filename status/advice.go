package status

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/geoberg/geoberg/internal/job"
)

// Buckets are worth a word once they double the rows read, in a table too large to read whole at no cost.
const (
	notableBucketCost = 2
	notableRows       = 10_000
)

// Advise says what to do next with a table, most urgent first.
func Advise(s job.TableStatus) []string {
	advice := []string{}
	add := func(format string, args ...any) { advice = append(advice, fmt.Sprintf(format, args...)) }
	if s.Halted != "" {
		add("The daemon has halted its jobs: %s. Run `geoberg audit %s --full`, repair the table, then `geoberg jobs resume %[2]s`.", s.Halted, s.Name)
	} else if s.Paused {
		add("Its jobs are paused. Run `geoberg jobs resume %s`.", s.Name)
	}
	if s.Findings > 0 {
		add("The last audit left %s, so queries may miss rows. Run `geoberg audit %s --repair`.", plural(s.Findings, "finding"), s.Name)
	}
	for _, run := range s.Runs {
		if run.State == "failed" && run.Error != s.Halted {
			add("The last %s failed: %s", run.Kind, run.Error)
		}
	}
	if s.CompactableFiles > 0 {
		add("Run `geoberg compact %s` to rewrite %s. A window would read about %.1f%% of the rows.",
			s.Name, plural(int64(s.CompactableFiles), "file"), 100*s.CompactedScore)
	}
	if s.ExpirableSnapshots > 0 || s.ReclaimableBytes > 0 {
		add("Run `geoberg expire %s` to drop %s and free %s.", s.Name, plural(int64(s.ExpirableSnapshots), "snapshot"), job.Size(s.ReclaimableBytes))
	}
	for _, writer := range s.Writers {
		add("The progress of the %s writer %s, which last committed to %s on %s, holds back %s and about %s. "+
			"If the writer is retired, run `geoberg expire %s --release-writer %[2]s`.", writer.Engine, writer.ID, writer.Branch,
			writer.LastCommit.Format(time.DateOnly), plural(int64(writer.SnapshotsHeld), "snapshot"), job.Size(writer.BytesHeld), s.Name)
	}
	if s.BucketCost >= notableBucketCost && s.Rows >= notableRows {
		add("Its %d id buckets make a window read about %.0fx the rows. If you rarely look rows up by id, "+
			"leave the buckets out with `geoberg table alter %s --partition-by '%s'`, then compact.", s.Buckets, s.BucketCost, s.Name, s.Unbucketed)
	}
	return advice
}

func plural(n int64, noun string) string { return english.Plural(int(n), noun, "") }

package expiry

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// A streaming writer that restarts walks from its branch's head, parent by parent, to its own last
// commit. If a snapshot on the way is gone, it takes its last batch for uncommitted and writes it again.

const (
	sparkQueryKey      = "spark.sql.streaming.queryId"
	flinkJobKey        = "flink.job-id"
	flinkOperatorKey   = "flink.operator-id"
	flinkCheckpointKey = "flink.max-committed-checkpoint-id"
	// kafkaOffsetsPrefix is followed by the connector's control topic and group.
	kafkaOffsetsPrefix = "kafka.connect.offsets."
	// flinkManifestsKey is a table property.
	flinkManifestsKey = "flink.manifests.location"
)

// writerID has an operator, since each sink of one Flink job has progress of its own.
type writerID struct{ engine, id, operator string }

func writersOf(snapshot *tablemeta.Snapshot) (writers []writerID) {
	if snapshot.Summary == nil {
		return nil
	}
	summary := snapshot.Summary.Properties
	for key, value := range summary {
		switch connector, isKafka := strings.CutPrefix(key, kafkaOffsetsPrefix); {
		case isKafka:
			writers = append(writers, writerID{engine: "Kafka Connect", id: connector})
		case key == sparkQueryKey:
			writers = append(writers, writerID{engine: "Spark", id: value})
		case key == flinkCheckpointKey:
			writers = append(writers, writerID{"Flink", summary[flinkJobKey], summary[flinkOperatorKey]})
		}
	}
	return writers
}

// keepProgress adds to keep the snapshots from each branch's head to the last
// commit of each of its writers, and returns the writers for which it added any.
func keepProgress(branches map[string][]*tablemeta.Snapshot, keep map[int64]bool, released []string) (holding []job.StreamingWriter) {
	kept := maps.Clone(keep)
	for _, branch := range slices.Sorted(maps.Keys(branches)) {
		line, seen := branches[branch], map[writerID]bool{}
		held, unkept := job.StreamingWriter{Branch: branch}, 0
		for i, snapshot := range line {
			if !kept[snapshot.SnapshotID] {
				held.SnapshotsHeld++
				if i > 0 && line[i-1].Summary != nil {
					held.BytesHeld += int64(line[i-1].Summary.Properties.GetInt("removed-files-size", 0))
				}
			}
			for _, writer := range writersOf(snapshot) {
				if seen[writer] || slices.Contains(released, writer.id) {
					continue
				}
				for seen[writer] = true; unkept <= i; unkept++ {
					keep[line[unkept].SnapshotID] = true
				}
				if held.SnapshotsHeld > 0 {
					held.Engine, held.ID, held.LastCommit = writer.engine, writer.id, time.UnixMilli(snapshot.TimestampMs).UTC()
					holding = append(holding, held)
				}
			}
		}
	}
	return holding
}

// flinkManifestName has the job, the operator in all but early releases, the subtask, the attempt, the checkpoint and a count.
var flinkManifestName = regexp.MustCompile(`^([0-9a-f]{32})-(?:(.+?)-)?\d{5}-\d+-(\d+)-\d{5,}(?:-.+)?\.avro$`)

// sparePending keeps the manifests in which Flink holds the files of a checkpoint until it commits
// them, and those files. A job that is restored from a savepoint commits them however long it stood still.
func (s *survey) sparePending(ctx context.Context, strays []string) error {
	if folder := s.table.Metadata().Properties()[flinkManifestsKey]; folder != "" {
		for file, err := range s.table.Storage().List(ctx, folder) {
			if err != nil {
				return err
			}
			strays = append(strays, file.Path)
		}
	}
	committed := committedCheckpoints(s.table.Metadata())
	for _, location := range strays {
		name := flinkManifestName.FindStringSubmatch(path.Base(location))
		if name == nil || slices.Contains(s.opts.ReleaseWriters, name[1]) {
			continue
		}
		if checkpoint, err := strconv.Atoi(name[3]); err == nil && checkpoint <= committed[[2]string{name[1], name[2]}] {
			continue
		}
		files, err := s.table.NamedIn(ctx, location)
		if isGone(err) {
			continue
		} else if err != nil {
			return fault.Errorf(doubtClass(err), "see which files the Flink job %s has yet to commit: %w; if it is retired, pass --release-writer %[1]s", name[1], err)
		}
		for _, file := range append(files, location) {
			if key := s.live.key(file); s.dead[key].Kind == job.OrphanFile {
				s.spare(key, job.KeptStreamingWriter, name[1])
			}
		}
	}
	return nil
}

// committedCheckpoints returns the last checkpoint of each Flink job and operator.
func committedCheckpoints(metadata *tablemeta.Metadata) map[[2]string]int {
	last := map[[2]string]int{}
	for _, snapshot := range metadata.Snapshots() {
		if snapshot.Summary != nil {
			summary := snapshot.Summary.Properties
			sink := [2]string{summary[flinkJobKey], summary[flinkOperatorKey]}
			last[sink] = max(last[sink], summary.GetInt(flinkCheckpointKey, 0))
		}
	}
	return last
}

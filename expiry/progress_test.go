package expiry

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

var flinkJob, flinkOperator = strings.Repeat("a", 32), strings.Repeat("b", 32)

func flinkProgress(operator string, checkpoint int) map[string]string {
	return map[string]string{"flink.job-id": flinkJob, "flink.operator-id": operator, "flink.max-committed-checkpoint-id": fmt.Sprint(checkpoint)}
}

func (f *fixture) stream(progress map[string]string) int64 {
	must(f.table().Commit(f.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: described(f.newFile()), Summary: progress}))
	return f.head()
}

func TestLastProgressStaysReachableUntilReleased(t *testing.T) {
	for id, progress := range map[string]map[string]string{
		"query":           {"spark.sql.streaming.queryId": "query", "spark.sql.streaming.epochId": "1"},
		flinkJob:          flinkProgress(flinkOperator, 1),
		"control.connect": {"kafka.connect.offsets.control.connect": `{"0":5}`},
	} {
		t.Run(id, func(t *testing.T) {
			f := newFixture(t, nil)
			f.stream(progress)
			last := f.stream(progress)
			f.rewrite()
			f.append(f.newFile())
			result := f.expire(allOld)
			assert.Equal(t, 1, result.SnapshotsExpired)
			require.Len(t, result.Writers, 1)
			writer := result.Writers[0]
			assert.Equal(t, []any{id, "main", 2, int64(14)}, []any{writer.ID, writer.Branch, writer.SnapshotsHeld, writer.BytesHeld})
			line := indexSnapshots(f.table().Metadata().Snapshots()).ancestry(f.table().Metadata().CurrentSnapshot())
			assert.Equal(t, last, line[len(line)-1].SnapshotID)

			result = f.expire(job.ExpireOptions{OlderThan: allOld.OlderThan, ReleaseWriters: []string{id}})
			assert.Equal(t, 2, result.SnapshotsExpired)
			assert.Empty(t, result.Writers)
		})
	}
}

func TestEachFlinkSinkKeepsItsOwnProgress(t *testing.T) {
	f := newFixture(t, nil)
	f.stream(flinkProgress("slow", 1))
	slow := f.stream(flinkProgress("slow", 2))
	f.stream(flinkProgress("fast", 3))
	assert.Equal(t, 1, f.expire(allOld).SnapshotsExpired)
	assert.NotNil(t, f.table().Metadata().SnapshotByID(slow))
}

func TestFlinksPendingFilesAreNoOrphans(t *testing.T) {
	f := newFixture(t, nil)
	f.stream(flinkProgress(flinkOperator, 2))
	// Another catalog's table supplies a manifest that names a file in this one's folder.
	data, scratch := f.newFile(), newFixture(t, nil)
	scratch.append(data)
	manifestOf := func(checkpoint int) string {
		path := f.path(fmt.Sprintf("metadata/%s-%s-00000-0-%d-00001.avro", flinkJob, flinkOperator, checkpoint))
		require.NoError(t, os.Link(onDisk(scratch.needs()[job.ManifestFile][0]), path))
		return path
	}
	committed, pending := manifestOf(2), manifestOf(3)
	kept := f.expire(everything).Kept
	require.Len(t, kept, 1)
	assert.Equal(t, []any{job.KeptStreamingWriter, flinkJob, 2}, []any{kept[0].Reason, kept[0].For, kept[0].Files})
	f.gone(committed)
	f.exist(pending, data)

	released := everything
	released.ReleaseWriters = []string{flinkJob}
	f.expire(released)
	f.gone(pending, data)
}

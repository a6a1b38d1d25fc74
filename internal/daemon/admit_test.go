package daemon

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/runner"
)

func TestASilentTableHoldsUpNoOtherInAnyLane(t *testing.T) {
	f := newFixture(t, "")
	f.turn = 20 * time.Millisecond
	f.start()
	for _, kind := range []job.Kind{job.Ingest, job.Compact, job.Export, job.Status} {
		run := func(table string) {
			f.attach(t.Context(), jobs.Request{Kind: kind, Table: table}, quietEnv())
		}
		run("gis.silent")
		f.expect(kind, "gis.silent")
		run("gis.silent")
		for range 2 {
			run("gis.b")
			f.expect(kind, "gis.b").end(nil, nil)
		}
	}
}

func TestTablesTakeTurns(t *testing.T) {
	f := started(t, "")
	for _, table := range []string{"gis.a", "gis.a", "gis.a", "gis.b", "gis.b", "raw.c"} {
		f.submit(job.Ingest, table)
	}
	for _, table := range []string{"gis.a", "gis.b", "raw.c", "gis.a", "gis.b", "gis.a"} {
		f.expect(job.Ingest, table).end(nil, nil)
	}
}

func TestAJobWaitsForALockWithNoWorkerAndKeepsItsPlace(t *testing.T) {
	f := started(t, "")
	first := f.submit(job.Compact, "gis.a")
	f.submit(job.Expire, "gis.a")
	f.submit(job.Audit, "gis.b")
	f.expect(job.Compact, "gis.a").end(nil, runner.ErrLocked)
	f.expect(job.Audit, "gis.b").end(nil, nil)
	for range 2 {
		f.expect(job.Compact, "gis.a").end(nil, runner.ErrLocked)
	}
	f.expect(job.Compact, "gis.a").end(nil, nil)
	require.Equal(t, 1, f.ended(first).Attempts)
	f.expect(job.Expire, "gis.a")
}

func TestALargeJobTakesIdleMemoryAndLeavesRoomForDrops(t *testing.T) {
	const all = 848 << 20
	f := started(t, "memory: 1GiB")
	f.submit(job.Compact, "gis.a")
	compaction := f.expect(job.Compact, "gis.a")
	require.EqualValues(t, all/8, compaction.env.Sized(1<<20).Memory, "a small table needs no more")
	require.EqualValues(t, all*3/4, compaction.env.Sized(1<<40).Memory)

	id := f.submit(job.Ingest, "gis.b")
	ingest := f.expect(job.Ingest, "gis.b")
	require.EqualValues(t, all/8, ingest.env.Sized(1<<40).Memory)
	_, err := ingest.env.Widest("ids")
	require.Equal(t, fault.Transient, fault.ClassOf(err))
	ingest.end(nil, err)

	f.submit(job.Ingest, "raw.c")
	f.expect(job.Ingest, "raw.c").end(nil, nil)
	require.Equal(t, admin.Queued, f.state(id))
	compaction.end(nil, nil)
	ingest = f.expect(job.Ingest, "gis.b")
	require.EqualValues(t, all*3/4, ingest.env.Memory)
	ingest.end(nil, nil)
	require.Equal(t, 1, f.ended(id).Attempts)
}

func TestADeadDropFolderHoldsUpNoScrape(t *testing.T) {
	b := &backlogs{read: func(folder string) backlog {
		if folder == "dead" {
			<-t.Context().Done()
		}
		return backlog{files: 3}
	}}
	require.Equal(t, map[string]backlog{"a": {files: 3}, "b": {files: 3}}, b.count(slices.Values([]string{"a", "dead", "b"})))
}

package ingest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
)

// stage runs a Spark worker's part of a load in this process, and returns the job's part.
func (s *site) stage(paths ...string) (commit func() (job.IngestResult, error)) {
	ctx := s.Context()
	r := newRun(s.env, s.catalog, tableName, job.IngestOptions{Sources: paths}, s.spec)
	base, err := r.openTarget(ctx, time.Now())
	require.NoError(s, err)
	exported, err := exportLedger(ctx, base.ledger)
	require.NoError(s, err)
	in := loadInput{Options: r.opts, Started: base.started, Ledger: exported}
	for _, path := range paths {
		info, err := os.Stat(path)
		require.NoError(s, err)
		in.Sources = append(in.Sources, listedFile{Path: []byte(path), Size: info.Size()})
	}
	scratch := s.TempDir()
	detached, err := base.Table.Detach(ctx, filepath.Join(scratch, "table.metadata.json"))
	require.NoError(s, err)
	t, err := detached.Open(ctx, nil)
	require.NoError(s, err)
	out, err := stageInWorker(ctx, cluster.Worker{Env: s.env, Dataset: &datafile.Dataset{Table: t}, Scratch: scratch}, in)
	require.NoError(s, err)
	reply, err := json.Marshal(out)
	require.NoError(s, err)
	var received staged
	require.NoError(s, json.Unmarshal(reply, &received))
	return func() (job.IngestResult, error) {
		received.importQuarantines(ctx, base.Table.Storage())
		err := r.publish(ctx, base, &received)
		return r.result, err
	}
}

func TestAWorkerKnowsTheLedgerWithoutTheCatalog(t *testing.T) {
	s := newSite(t)
	known := filepath.Join(s.folder("in", overflow), "in-0.json")
	s.ingest(plain, filepath.Dir(known))
	added := s.write("new.json", features("new")+noGeometry)
	first, second := s.stage(known, added), s.stage(added)
	result, err := first()
	require.NoError(t, err)
	require.Equal(t, []int{1, 1}, []int{result.Loaded, result.Duplicates})
	_, err = second()
	require.ErrorIs(t, err, ledger.ErrOvertaken)
	require.Equal(t, 1, s.ingest(plain, added).Duplicates)
	require.Len(t, s.rows("asset_id"), overflow+1)
	require.Len(t, s.quarantine(), 1)
}

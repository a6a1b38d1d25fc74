package proof

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const stepsPerSequence = 40

// In each step this process and the binary run a job at once, on different ids,
// with no lock between them, as on two machines.
func TestRandomSequencesBesideASecondProcess(t *testing.T) {
	for stream := range 2 * *rounds {
		t.Run(fmt.Sprint(stream), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, uint64(stream), 2+stream%2)
			w.do(w.appending("a"))
			for range stepsPerSequence {
				if w.random.IntN(8) == 0 {
					w.damage()
				}
				w.race(w.ourStep())
			}
			w.do(expiring(1, true))
			require.Empty(t, w.garbage())
		})
	}
}

func (w *world) ourStep() (ours, theirs step) {
	snapshots := w.table().Metadata().Snapshots()
	target := snapshots[w.random.IntN(len(snapshots))].SnapshotID
	others := []step{w.appending("b"), w.upserting("b"), compacting(true), w.deleting("b"), expiring(2, false)}
	steps := []step{
		pointing(tablemeta.MainBranch, tablemeta.BranchRef, target, func(rows) rows { return w.history[target] }),
		pointing(fmt.Sprint("tag", w.random.IntN(2)), tablemeta.TagRef, target, unchanged),
		w.appending("a"), w.upserting("a"), w.deleting("a"), compacting(true), expiring(1+w.random.IntN(4), false), repairing(),
		w.syncing(job.Sync), w.syncing(job.Replace),
	}
	choice := w.random.IntN(len(steps))
	if choice < 2 {
		// A reference can only be pointed at a snapshot that still exists.
		others = others[:len(others)-1]
	}
	return steps[choice], others[w.random.IntN(len(others))]
}

func pointing(name string, kind tablemeta.RefType, snapshotID int64, effect func(rows) rows) step {
	return step{args: []string{"point", name}, effect: effect, call: func(ctx context.Context, _ job.Env, catalog *lake.Catalog) error {
		tbl, err := catalog.Load(ctx, tableName)
		if err == nil {
			_, err = tbl.SetRef(ctx, name, tablemeta.SnapshotRef{SnapshotID: snapshotID, SnapshotRefType: kind})
		}
		return err
	}}
}

func (w *world) race(ours, theirs step) {
	w.Logf("%v beside %v", ours.args, theirs.args)
	before := w.rows
	var output bytes.Buffer
	cmd := w.site.Command(theirs.args...)
	cmd.Stderr = &output
	require.NoError(w, cmd.Start())
	wait := sync.OnceValue(cmd.Wait)

	// Our job stalls at one of its calls: for a random time, or until the other process is done.
	var calls atomic.Int64
	stallAt, stall := w.random.Int64N(30), time.Duration(w.random.IntN(100))*time.Millisecond
	untilDone := w.random.IntN(2) == 0
	var once sync.Once
	err := w.call(ours, func(call storage.Call, do func() error) error {
		if calls.Add(1) > stallAt || call.Op == "catalog-commit" {
			once.Do(func() {
				if untilDone {
					_ = wait()
				} else {
					time.Sleep(stall)
				}
			})
		}
		return do()
	})
	if errors.Is(err, lake.ErrConflict) {
		w.Log("again after:", err)
		err = w.call(ours, nil)
	}
	theirErr := wait()
	require.NoError(w, err)
	require.NoError(w, theirErr, output.String())

	either := []rows{theirs.effect(ours.effect(before)), ours.effect(theirs.effect(before))}
	require.NoError(w, w.verify(append(either, before, ours.effect(before), theirs.effect(before))...))
	require.NoError(w, w.rows.oneOf(either))
}

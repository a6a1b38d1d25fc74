package proof

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// onCommit replaces the catalog's commit.
func onCommit(instead func(do func() error) error) storage.Interceptor {
	return func(call storage.Call, do func() error) error {
		if call.Op == "catalog-commit" {
			return instead(do)
		}
		return do()
	}
}

// Each case breaks one guarantee on purpose, and the checks that the other tests rely on must say so.
func TestTheChecksCatchBrokenGuarantees(t *testing.T) {
	for want, sabotage := range map[string]func(w *world) (step, storage.Interceptor){
		// A commit reports success without landing.
		"lost a": func(w *world) (step, storage.Interceptor) {
			return w.appending("a"), onCommit(func(func() error) error { return nil })
		},
		// A source lands a second time.
		"doubled a": func(w *world) (step, storage.Interceptor) {
			batch := w.newBatch("a", 0)
			return ingesting(batch, job.IngestOptions{Sources: []string{w.site.Write("again", batch.geoJSON())}, Force: true}), nil
		},
		// A commit lands and reports an error, and its files are cleaned up.
		"no such file": func(w *world) (step, storage.Interceptor) {
			var written sync.Map
			cleanUp := onCommit(func(do func() error) error {
				for path := range written.Range {
					require.NoError(w, w.table().Storage().Delete(w.Context(), path.(string)))
				}
				require.NoError(w, do())
				return os.ErrDeadlineExceeded
			})
			return compacting(true), func(call storage.Call, do func() error) error {
				if writes(call) && strings.HasSuffix(call.Path, ".parquet") {
					written.Store(call.Path, true)
				}
				return cleanUp(call, do)
			}
		},
		// A rewrite changes a value.
		"changed a": func(w *world) (step, storage.Interceptor) {
			w.damage()
			s := repairing()
			s.effect = unchanged
			return s, nil
		},
		// Expiry deletes what only an old, tagged snapshot needs.
		"snapshot 1 (append)": func(w *world) (step, storage.Interceptor) {
			first := w.table().Metadata().Snapshots()[0]
			tagged, err := w.table().SetRef(w.Context(), "old", tablemeta.SnapshotRef{SnapshotID: first.SnapshotID, SnapshotRefType: tablemeta.TagRef})
			require.NoError(w, err)
			files, err := tagged.FilesAt(w.Context(), &first)
			require.NoError(w, err)
			w.do(compacting(true))
			return expiring(1, false), onCommit(func(do func() error) error {
				tagged.Discard(w.Context(), files[:1])
				return do()
			})
		},
	} {
		t.Run(want, func(t *testing.T) {
			w := newFilledWorld(t, 2)
			require.ErrorContains(t, w.survives(sabotage(w)), want)
		})
	}
}

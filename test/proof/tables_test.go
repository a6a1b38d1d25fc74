package proof

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/ingest/addfiles"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/tables"
)

func changesAnything(call storage.Call) bool {
	return writes(call) || slices.Contains([]string{"delete", "catalog-rename", "catalog-drop", "catalog-register"}, call.Op)
}

func tableStep[Result any](run func(context.Context, job.Env, *lake.Catalog) (*Result, error)) step {
	return step{effect: unchanged, call: func(ctx context.Context, env job.Env, cat *lake.Catalog) error {
		_, err := run(ctx, env, cat)
		return err
	}}
}

func renaming(from, to string) step {
	return tableStep(func(ctx context.Context, env job.Env, cat *lake.Catalog) (*tables.RenameResult, error) {
		return tables.Rename(ctx, env, cat, from, tables.RenameOptions{To: to})
	})
}

func dropping(deleteFiles bool) step {
	return tableStep(func(ctx context.Context, env job.Env, cat *lake.Catalog) (*tables.DropResult, error) {
		return tables.Drop(ctx, env, cat, tableName, tables.DropOptions{DeleteFiles: deleteFiles}, expiry.Purge)
	})
}

func (w *world) registering() step {
	return tableStep(func(ctx context.Context, env job.Env, cat *lake.Catalog) (*tables.RegisterResult, error) {
		return tables.Register(ctx, env, cat, tableName, tables.RegisterOptions{From: filepath.Join(w.site.Warehouse, "gis", "assets")})
	})
}

func relocating() step {
	return tableStep(func(ctx context.Context, env job.Env, cat *lake.Catalog) (*tables.RelocateResult, error) {
		result, err := tables.Relocate(ctx, env, cat, tables.RelocateOptions{})
		if err == nil && result.Failed > 0 {
			err = errors.New("a table was left behind")
		}
		return result, err
	})
}

// contents returns the files under a folder, by their paths in it.
func (w *world) contents(folder string) map[string]string {
	files := map[string]string{}
	require.NoError(w, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(folder, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

func (w *world) requireNames(count int) {
	names, err := w.catalog.ListAll(w.Context())
	require.NoError(w, err)
	require.Len(w, names, count)
}

// requireLedger checks the table that has a name for the one feature which its companion keeps.
func (w *world) requireLedger(name string) {
	tbl, err := w.catalog.Load(w.Context(), name)
	require.NoError(w, err)
	quarantine, err := ingest.ListQuarantine(w.Context(), w.env(), tbl, job.QuarantineOptions{})
	require.NoError(w, err)
	require.Len(w, quarantine.Features, 1)
}

// requireWholeOrAbsent checks the table's rows, history and ledger if the catalog gives it to readers.
func (w *world) requireWholeOrAbsent() {
	if _, err := w.catalog.Load(w.Context(), tableName); !errors.Is(err, catalog.ErrNoTable) && !errors.Is(err, catalog.ErrMoved) {
		w.requireWhole()
	}
}

func (w *world) requireWhole() {
	require.NoError(w, w.verify(w.rows))
	w.requireLedger(tableName)
}

// copyWarehouse goes on in a copy, and returns the check that the original stays as it is.
func (w *world) copyWarehouse() (untouched func()) {
	original := w.site.Warehouse
	before := w.contents(original)
	w.site.Warehouse = w.site.Path("a copy")
	require.NoError(w, os.CopyFS(w.site.Warehouse, os.DirFS(original)))
	return func() { require.Equal(w, before, w.contents(original)) }
}

func (w *world) requireRelocated(untouched func()) {
	w.requireWhole()
	w.requireNames(2)
	require.Empty(w, w.garbage())
	untouched()
}

var namingScenarios = map[string]func(w *world) (s step, converged func()){
	"rename": func(w *world) (step, func()) {
		// The ledger then names its companion in a namespace that neither the table nor the companion is in.
		require.NoError(w, w.call(renaming(tableName, "other.assets"), nil))
		return renaming("other.assets", tableName), func() { w.requireWhole(); w.requireNames(2) }
	},
	"drop": func(w *world) (step, func()) {
		return dropping(false), func() {
			w.requireNames(0)
			require.NoError(w, w.call(w.registering(), nil))
			w.requireWhole()
		}
	},
	"drop with files": func(w *world) (step, func()) {
		return dropping(true), func() {
			w.requireNames(0)
			require.Len(w, w.contents(w.site.Warehouse), 1, "only the catalog is left")
		}
	},
	"register": func(w *world) (step, func()) {
		require.NoError(w, w.call(dropping(false), nil))
		return w.registering(), func() { w.requireWhole(); w.requireNames(2) }
	},
	"add-files": func(w *world) (step, func()) {
		files, err := w.table().Files(w.Context())
		require.NoError(w, err)
		for i, file := range files {
			data, err := w.table().Storage().ReadFile(w.Context(), file.Path)
			require.NoError(w, err)
			w.site.Write(fmt.Sprintf("archive/%d.parquet", i), string(data))
		}
		_, err = tabledef.Create(w.Context(), w.catalog, "gis.archive", job.TableSpec{PartitionBy: "bucket(2, asset_id)"})
		require.NoError(w, err)
		adding := tableStep(func(ctx context.Context, env job.Env, cat *lake.Catalog) (*addfiles.Result, error) {
			return addfiles.Run(ctx, env, cat, "gis.archive", addfiles.Options{Paths: []string{w.site.Path("archive")}})
		})
		return adding, func() {
			require.NoError(w, w.call(adding, nil))
			archive, err := w.catalog.Load(w.Context(), "gis.archive")
			require.NoError(w, err)
			added, err := archive.Files(w.Context())
			require.NoError(w, err)
			require.Len(w, added, len(files))
			for i, file := range files {
				// What is measured from the rows is what their writer said.
				require.Equal(w, file.Partition, added[i].Partition)
				require.Equal(w, maps.Collect(file.Columns.All()), maps.Collect(added[i].Columns.All()))
			}
		}
	},
	"relocate": func(w *world) (step, func()) {
		untouched := w.copyWarehouse()
		return relocating(), func() { w.requireRelocated(untouched) }
	},
	"register a copy": func(w *world) (step, func()) {
		require.NoError(w, w.call(dropping(false), nil))
		untouched := w.copyWarehouse()
		return w.registering(), func() { w.requireRelocated(untouched) }
	},
}

func newWorldWithCompanion(t *testing.T, formatVersion int) *world {
	w := newWorld(t, 0, formatVersion)
	batch := w.newBatch("a", 0)
	source := w.site.Write("first", batch.geoJSON()+`{"type":"Feature","id":"no-geometry","geometry":null,"properties":{}}`+"\n")
	w.do(ingesting(batch, job.IngestOptions{Mode: job.Append, Sources: []string{source}}))
	w.do(w.upserting("a"))
	return w
}

// A lasting fault is a kill: no later call, not even one that cleans up, has any effect.
func TestNamingJobsFinishAfterAKillAtEveryChange(t *testing.T) {
	for name, setUp := range namingScenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorldWithCompanion(t, 2)
			s, converged := setUp(w)
			restore := w.checkpoint()
			for skip := 0; ; skip++ {
				restore()
				kill := &laketest.Fault{Skip: skip, Lasting: true, Match: changesAnything}
				err := w.call(s, kill.Intercept)
				if len(kill.Failed()) == 0 {
					require.NoError(t, err)
					require.Positive(t, skip)
					converged()
					return
				}
				require.Error(t, err)
				w.requireWholeOrAbsent()
				require.NoError(t, w.call(s, nil), "after %v", kill.Failed()[0])
				converged()
			}
		})
	}
}

func TestACopyNeverDeletesTheOriginalsFiles(t *testing.T) {
	w := newWorldWithCompanion(t, 3)
	w.do(compacting(true))
	// An expiry that stops before its commit leaves a journal of files that the original still needs.
	require.Error(t, w.call(expiring(1, false), (&laketest.Fault{Match: laketest.Op("catalog-commit"), Lasting: true}).Intercept))
	untouched := w.copyWarehouse()
	w.catalog = laketest.Open(t, catalog.Config{Warehouse: w.site.Warehouse})
	require.ErrorIs(t, w.call(expiring(1, true), nil), catalog.ErrMoved)
	for _, s := range []step{relocating(), w.upserting("a"), compacting(true), expiring(1, false), expiring(1, true)} {
		w.do(s)
	}
	require.Empty(t, w.garbage())
	require.NoError(t, w.call(dropping(true), nil))
	untouched()
}

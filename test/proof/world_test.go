package proof

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/sortkeys"
	"github.com/geoberg/geoberg/test/harness"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the rows, the steps and the moments")
	rounds = flag.Int("rounds", 1, "multiplies the kills and the random sequences")
)

const tableName = "gis.assets"

// world is one table in a site, and what the model knows of it.
type world struct {
	*testing.T
	site    *harness.Site
	catalog *lake.Catalog
	random  *rand.Rand
	history history
	// rows are the current rows, as of the last check.
	rows  rows
	names int
}

func newWorld(t *testing.T, stream uint64, formatVersion int) *world {
	w := &world{T: t, site: harness.New(t), random: rand.New(rand.NewPCG(*seed, stream)), history: history{}}
	w.catalog = laketest.Open(t, catalog.Config{Warehouse: w.site.Warehouse})
	_, err := tabledef.Create(t.Context(), w.catalog, tableName, job.TableSpec{
		PartitionBy: "bucket(2, asset_id)", FormatVersion: formatVersion,
		Properties: map[string]string{tablemeta.MetadataPreviousVersionsMaxKey: "2", tablemeta.ManifestMinMergeCountKey: "3"},
	})
	require.NoError(t, err)
	return w
}

func (w *world) table() *lake.Table {
	tbl, err := w.catalog.Load(w.Context(), tableName)
	require.NoError(w, err)
	return tbl
}

// verify requires the table to be in one of the allowed states, with its history intact.
func (w *world) verify(allowed ...rows) (err error) {
	w.rows, err = w.history.check(w.Context(), w.table(), allowed...)
	return err
}

func (w *world) newName(prefix string) string {
	w.names++
	return prefix + strconv.Itoa(w.names)
}

// newBatch returns new rows whose ids have a prefix, and new values for up to replace of the existing ones.
func (w *world) newBatch(prefix string, replace int) rows {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(w.rows)), func(id string) bool { return id[:1] != prefix })
	w.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	ids = ids[:min(replace, len(ids))]
	for range 6 {
		ids = append(ids, w.newName(prefix))
	}
	batch := rows{}
	for _, id := range ids {
		x := 100 * w.random.Float64()
		batch[id] = row{x, x}
	}
	return batch
}

// step is a job, in the form that the binary takes and as a call in this process.
type step struct {
	args   []string
	call   func(ctx context.Context, env job.Env, cat *lake.Catalog) error
	effect func(rows) rows
}

func unchanged(r rows) rows { return r }

func onTable[Options, Result any](run func(context.Context, job.Env, *lake.Table, Options) (*Result, error), opts Options) func(context.Context, job.Env, *lake.Catalog) error {
	return func(ctx context.Context, env job.Env, cat *lake.Catalog) error {
		tbl, err := cat.Load(ctx, tableName)
		if err == nil {
			_, err = run(ctx, env, tbl, opts)
		}
		return err
	}
}

func ingesting(batch rows, opts job.IngestOptions) step {
	return step{
		args:   append([]string{"ingest", tableName, "--mode", opts.Mode}, opts.Sources...),
		effect: func(r rows) rows { return r.with(batch) },
		call: func(ctx context.Context, env job.Env, cat *lake.Catalog) error {
			_, err := ingest.Run(ctx, env, cat, tableName, opts, job.TableSpec{})
			return err
		},
	}
}

func (w *world) load(batch rows, mode string) step {
	return ingesting(batch, job.IngestOptions{Mode: mode, Sources: []string{w.site.Write(w.newName("source"), batch.geoJSON())}})
}

func (w *world) appending(prefix string) step { return w.load(w.newBatch(prefix, 0), job.Append) }

func (w *world) upserting(prefix string) step { return w.load(w.newBatch(prefix, 3), job.Upsert) }

func compacting(force bool) step {
	return step{[]string{"compact", tableName, fmt.Sprint("--force=", force)}, onTable(compaction.Run, job.CompactOptions{Force: force}), unchanged}
}

// expiring with orphans takes files of any age, so nothing else may be writing.
func expiring(keep int, orphans bool) step {
	now := new(job.Duration(0))
	opts := job.ExpireOptions{OlderThan: now, RetainLast: &keep, Orphans: orphans, OrphansOlderThan: now, Unsafe: true, MaxOrphanShare: 1}
	args := []string{
		"expire", tableName, "--older-than=0s", fmt.Sprint("--retain-last=", keep),
		fmt.Sprint("--orphans=", orphans), "--orphans-older-than=0s", "--unsafe", "--max-orphan-share=1",
	}
	return step{args, onTable(expireVerified, opts), unchanged}
}

func repairing() step {
	// Like the binary, this does not report success while findings remain.
	repair := func(ctx context.Context, env job.Env, tbl *lake.Table, opts job.AuditOptions) (*job.AuditResult, error) {
		result, err := audit.Run(ctx, env, tbl, opts)
		if err == nil && result.Unrepaired > 0 {
			err = fault.Errorf(fault.Corrupt, "unrepaired findings: %v", result.Examples)
		}
		return result, err
	}
	return step{[]string{"audit", tableName, "--repair"}, onTable(repair, job.AuditOptions{Repair: true}), rows.repaired}
}

func (w *world) env() job.Env {
	return job.Env{Memory: 64 << 20, SpillDir: w.site.Dir, Log: slog.New(slog.DiscardHandler)}
}

// call runs a step in this process, on a catalog of its own.
func (w *world) call(s step, intercept storage.Interceptor) error {
	cat, err := lake.Open(w.Context(), catalog.Config{Warehouse: w.site.Warehouse, Intercept: intercept})
	require.NoError(w, err)
	defer cat.Close()
	return s.call(w.Context(), w.env(), cat)
}

// do runs a step undisturbed and requires its effect.
func (w *world) do(s step) {
	w.Helper()
	require.NoError(w, w.call(s, nil))
	require.NoError(w, w.verify(s.effect(w.rows)))
}

// damage moves the box of one row off its geometry, as a faulty writer would, unless a row is damaged already.
func (w *world) damage() {
	if !maps.Equal(w.rows, w.rows.repaired()) {
		return
	}
	id := slices.Min(slices.Collect(maps.Keys(w.rows)))
	wrong := row{w.rows[id].x, w.rows[id].x + 1}
	tbl := w.table()
	dataset, err := datafile.Describe(tbl, spatial.Columns{})
	require.NoError(w, err)
	files, err := tbl.Files(w.Context())
	require.NoError(w, err)
	order, err := sortkeys.Parse("")
	require.NoError(w, err)
	written, err := dataset.Rewrite(w.Context(), files, datafile.WriteOptions{Budget: w.env().Budget(), Order: order}, func(_ *spatial.Profile, b *parquetrow.Builder, r parquetrow.Row) (bool, error) {
		if stored, _ := dataset.ID.Bytes(r); string(stored) != id {
			return false, nil
		}
		b.SetFloat(dataset.MinX, wrong.minX)
		b.SetFloat(dataset.MaxX, wrong.minX)
		return true, nil
	})
	require.NoError(w, err)
	_, err = tbl.Commit(w.Context(), lake.Change{Operation: tablemeta.OpOverwrite, Remove: files, Add: written})
	require.NoError(w, err)
	require.NoError(w, w.verify(w.rows.with(rows{id: wrong})))
}

// checkpoint returns a function that puts the site and the model back as they are now.
func (w *world) checkpoint() (restore func()) {
	saved, rows, history := fstest.MapFS{}, w.rows, maps.Clone(w.history)
	require.NoError(w, fs.WalkDir(os.DirFS(w.site.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			saved[name] = &fstest.MapFile{}
			saved[name].Data, err = os.ReadFile(w.site.Path(name))
		}
		return err
	}))
	return func() {
		require.NoError(w, w.catalog.Close())
		require.NoError(w, os.RemoveAll(w.site.Dir))
		require.NoError(w, os.CopyFS(w.site.Dir, saved))
		w.catalog = laketest.Open(w, catalog.Config{Warehouse: w.site.Warehouse})
		w.rows, w.history = rows, maps.Clone(history)
	}
}

// garbage lists the files in the table's folder that iceberg-go does not reach.
func (w *world) garbage() (paths []string) {
	tbl := w.table()
	needed := map[string]bool{tbl.MetadataLocation(): true}
	for _, entry := range tbl.Metadata().PreviousFiles() {
		needed[entry.MetadataFile] = true
	}
	for _, snapshot := range tbl.Metadata().Snapshots() {
		needed[snapshot.ManifestList] = true
	}
	for manifest, err := range laketest.Library(tbl).AllManifests(w.Context()) {
		require.NoError(w, err)
		needed[manifest.FilePath()] = true
		for entry, err := range manifest.Entries(iceio.LocalFS{}, true) {
			require.NoError(w, err)
			needed[entry.DataFile().FilePath()] = true
		}
	}
	root, _ := pathname.Local(tbl.Metadata().Location())
	require.NoError(w, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == pathname.StateFolder {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && !needed["file://"+path] {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func expireVerified(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExpireOptions) (*job.ExpireResult, error) {
	return expiry.Run(ctx, env, tbl, opts, audit.Verify)
}

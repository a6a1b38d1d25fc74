package alter

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/history"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// fixture is a default table that real jobs work on.
type fixture struct {
	*testing.T
	warehouse string
	catalog   *lake.Catalog
}

func newFixture(t *testing.T, spec job.TableSpec) *fixture {
	t.Helper()
	f := &fixture{T: t, warehouse: t.TempDir()}
	f.catalog = f.open(nil)
	_, err := Create(t.Context(), tabletest.Env(t), f.catalog, tabletest.Name, spec)
	require.NoError(t, err)
	return f
}

func (f *fixture) open(intercept storage.Interceptor) *lake.Catalog {
	return laketest.Open(f, catalog.Config{Warehouse: f.warehouse, Intercept: intercept})
}

func (f *fixture) table() *lake.Table { return tabletest.Load(f, f.catalog).Table }

func (f *fixture) head() string { return fmt.Sprint(snapshotID(f.table().Metadata())) }

func columns(specs ...string) (parsed []job.ColumnSpec) {
	for _, spec := range specs {
		column, _ := job.ParseColumnSpec(spec)
		parsed = append(parsed, column)
	}
	return parsed
}

func (f *fixture) alter(opts job.AlterOptions) *job.AlterResult {
	require.NoError(f, opts.Validate())
	result, err := run(f.T, f.catalog, opts, false)
	require.NoError(f, err)
	return result
}

// load ingests a point for each list of properties. Their ids count from first.
func (f *fixture) load(mode string, first int, properties ...string) *job.IngestResult {
	var text []byte
	for i, members := range properties {
		text = fmt.Appendf(text, `{"type":"Feature","id":%d,"geometry":{"type":"Point","coordinates":[1,2]},"properties":{%s}}`+"\n", first+i, members)
	}
	path := filepath.Join(f.TempDir(), "night.geojsonl")
	require.NoError(f, os.WriteFile(path, text, 0o600))
	opts := job.IngestOptions{Mode: mode, Sources: []string{path}, Force: true}
	result, err := ingest.Run(f.Context(), tabletest.Env(f), f.catalog, tabletest.Name, opts, job.TableSpec{})
	require.NoError(f, err)
	return result
}

// export returns the features in order, with their members sorted and their numbers as they are spelled.
func (f *fixture) export(opts job.ExportOptions) (features []string) {
	env, out := tabletest.Env(f), new(bytes.Buffer)
	env.Stdout, opts.Format = out, job.SequenceFormat
	_, err := export.Run(f.Context(), env, f.table(), opts)
	require.NoError(f, err)
	for line := range strings.Lines(out.String()) {
		feature := jsontext.Value(line)
		require.NoError(f, feature.Format(jsontext.ReorderRawObjects(true)))
		features = append(features, string(feature))
	}
	slices.Sort(features)
	return features
}

func (f *fixture) features() []string { return f.export(job.ExportOptions{}) }

func (f *fixture) count(where string) int { return len(f.export(job.ExportOptions{Where: where})) }

func (f *fixture) diff(from, to string) history.Counts {
	result, err := history.Diff(f.Context(), tabletest.Env(f), f.table(), history.DiffOptions{From: from, To: to})
	require.NoError(f, err)
	return result.Counts
}

func (f *fixture) rollBack(to string) error {
	_, err := history.Rollback(f.Context(), tabletest.Env(f), f.table(), history.RollbackOptions{To: to})
	return err
}

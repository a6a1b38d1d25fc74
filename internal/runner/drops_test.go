package runner

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestARequestsDropFolderObeysTheConfigsRule(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("lake/warehouse", 0o755))
	require.NoError(t, os.Symlink("lake", "link"))
	require.NoError(t, os.WriteFile("c.yaml", []byte(`
warehouse: lake/warehouse
catalog: {uri: db/catalog.db}
tables: [{name: gis.other, ingest: {drop: theirs, archive: kept/theirs}}]`), 0o600))
	c, err := config.Load("c.yaml")
	require.NoError(t, err)
	resolve := func(table, drop, archive string) error {
		_, err := Resolve(c, jobs.Request{Kind: job.Ingest, Table: table, Options: &jobs.IngestOptions{Drop: drop, Archive: archive}})
		return err
	}
	for drop, want := range map[string]string{
		".": "c.yaml", "link": "warehouse", "file:lake": "warehouse", "db": "catalog.db", "theirs/sub": "gis.other already", "kept": "archive of gis.other",
	} {
		require.ErrorContains(t, resolve("gis.a", drop, ""), want)
	}
	require.ErrorContains(t, resolve("gis.a", "ours", "theirs/old"), "gis.other would load it")
	require.NoError(t, resolve("gis.a", "ours", "kept"))
	require.NoError(t, resolve("gis.other", "", ""))
}

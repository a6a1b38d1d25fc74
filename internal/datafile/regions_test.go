package datafile_test

import (
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
	"github.com/geoberg/geoberg/sortkeys"
)

func TestARewriteByRegionKeepsRowsAndLineage(t *testing.T) {
	tbl := laketest.Table(t, tabletest.Schema, tabletest.ByZone, iceberg.Properties{"format-version": "3"})
	assets := tabletest.Assets(t, 0, 6000, 1)
	tabletest.Append(t, tbl, assets[:3000])
	tabletest.Append(t, tbl, assets[3000:])
	require.NoError(t, tabletest.Delete(t, tbl, func(id int64) bool { return id%7 == 0 }))
	// On format 3 a row's bytes hold its row id and sequence number.
	wholeRows := func() (rows []string) {
		tabletest.Visit(t, tabletest.Fresh(t, tbl), func(b *datafile.Batch, i int) { rows = append(rows, string(b.Rows[i])) })
		slices.Sort(rows)
		return rows
	}
	before := wholeRows()

	ctx, env, dataset := t.Context(), tabletest.Env(t), tabletest.Fresh(t, tbl)
	change := lake.Change{Operation: tablemeta.OpReplace, Remove: tabletest.Files(t, tbl)}
	sample, err := dataset.Sample(ctx, env.Budget(), change.Remove, 3)
	require.NoError(t, err)
	regions, byRegion := sortkeys.Packed.Divide(sample, 3), map[int][]*manifest.File{}
	for _, file := range change.Remove {
		scattered, err := dataset.Scatter(ctx, []*manifest.File{file}, datafile.WriteOptions{Budget: env.Budget()}, regions, t.TempDir())
		require.NoError(t, err)
		for region, files := range scattered {
			byRegion[region] = append(byRegion[region], files...)
		}
	}
	for _, files := range byRegion {
		written, err := dataset.Rewrite(ctx, files, datafile.WriteOptions{Budget: env.Budget(), Order: sortkeys.Packed, Run: "shared"}, nil)
		require.NoError(t, err)
		assert.InEpsilon(t, len(before)/3, datafile.RowsIn(written), 0.15)
		change.Add = append(change.Add, written...)
	}
	_, err = dataset.Table.Commit(ctx, change)
	require.NoError(t, err)
	assert.Equal(t, before, wholeRows())
	tabletest.RequireRows(t, tbl, slices.DeleteFunc(assets, func(a tabletest.Asset) bool { return a.ID%7 == 0 }))
}

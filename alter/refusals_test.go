package alter

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestPropertiesThatBreakOtherEnginesAreRefused(t *testing.T) {
	cat, _ := newTable(t)
	for setting, fine := range map[string]bool{
		"write.metadata.compression-codec=zstd": false, "write.metadata.compression-codec=gzip": true,
		"commit.retry.num-retries=x": false, "commit.retry.num-retries=-1": false, "commit.retry.num-retries=0": true,
		"write.metadata.previous-versions-max=ten": false, "write.parquet.row-group-size-bytes=3000000000": false,
		"write.target-file-size-bytes=3000000000": true, "write.metadata.metrics.default=bogus": false,
		"write.metadata.metrics.default=truncate(8)": true, "write.metadata.metrics.column.nope=full": false,
		"write.metadata.metrics.column.srid=Full": true, "write.parquet.bloom-filter-enabled.column.asset_id=yes": false,
		"write.parquet.bloom-filter-fpp.column.asset_id=2": false, "gc.enabled=no": false, "write.delete.mode=mor": false,
		"schema.name-mapping.default={": false, "encryption.key-id=k": false, "format-version=3": false, "uuid=x": false,
		"comment=x": true, "my.own.enabled=maybe": true, "write.metadata.metrics.column.nope=": true,
	} {
		key, value, _ := strings.Cut(setting, "=")
		props := map[string]string{key: value}
		_, altering := run(t, cat, job.AlterOptions{SetProperties: props}, true)
		_, creating := Create(t.Context(), tabletest.Env(t), laketest.Catalog(t), tabletest.Name, job.TableSpec{Properties: props})
		for _, err := range []error{altering, creating} {
			if fine {
				assert.NoError(t, err, setting)
			} else if assert.ErrorContains(t, err, key, setting) {
				assert.Equal(t, fault.Usage, fault.ClassOf(err), setting)
			}
		}
	}
}

func TestNoColumnTakesAPartitionFieldsName(t *testing.T) {
	built, clash := job.ColumnSpec{Name: "built", Type: "date"}, job.ColumnSpec{Name: "built_year", Type: "int"}
	create := func(spec job.TableSpec) error {
		_, err := Create(t.Context(), tabletest.Env(t), laketest.Catalog(t), tabletest.Name, spec)
		return err
	}
	assert.ErrorContains(t, create(job.TableSpec{Columns: []job.ColumnSpec{built, clash}, PartitionBy: "year(built)"}), "built_year")
	assert.ErrorContains(t, create(job.TableSpec{PartitionBy: "properties.key"}), "in a list or a map")

	cat, _ := newTable(t)
	_, err := run(t, cat, job.AlterOptions{AddColumns: []job.ColumnSpec{built}, PartitionBy: "year(built)"}, false)
	require.NoError(t, err)
	for range 2 {
		_, err = run(t, cat, job.AlterOptions{AddColumns: []job.ColumnSpec{clash}}, false)
		assert.ErrorContains(t, err, "the partitioning year(built)")
		// The old spec still counts.
		_, err = run(t, cat, job.AlterOptions{PartitionBy: "none"}, false)
		require.NoError(t, err)
	}
}

package ingest

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tabletest"
)

var upsertingByK = job.IngestOptions{Mode: job.Upsert, IDProperty: "k"}

// spelled is a feature whose id, and whose property k, are the given JSON text.
func spelled(id string, x int) string {
	return strings.Replace(point("?", x, `"properties":{"k":`+id+`}`), `"?"`, id, 1)
}

func (s *site) exported(where ...string) string {
	var text bytes.Buffer
	env := s.env
	env.Stdout = &text
	_, err := export.Run(s.Context(), env, s.table(), job.ExportOptions{Where: strings.Join(where, " AND ")})
	require.NoError(s, err)
	return text.String()
}

func TestTheIDColumnTakesItsPropertyWhereThereIsNoMap(t *testing.T) {
	s := newSite(t)
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.StringType{}}, iceberg.NestedField{ID: 2, Name: "geom_wkb", Type: iceberg.BinaryType{}})
	_, err := s.catalog.Create(t.Context(), tabletest.Name, schema, *iceberg.UnpartitionedSpec, nil)
	require.NoError(t, err)
	withoutOwn := strings.Replace(point("?", 2, `"properties":{"id":"b"}`), `"id":"?",`, "", 1)
	result := s.load(plain, point("a", 1, `"properties":{"id":"a"}`)+withoutOwn+point("c", 3, `"properties":{"id":"other"}`))
	require.EqualValues(t, 1, result.Quarantined)
	require.Equal(t, []string{"a", "b"}, s.rows("id"))
}

func TestAMissingNumberIsNoID(t *testing.T) {
	missing := spelled("NaN", 1) + spelled("NaN", 2) + spelled("-Infinity", 3) + spelled("nan", 4)
	for name, opts := range map[string]job.IngestOptions{"id": upserting, "property": upsertingByK} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			require.EqualValues(t, 4, s.load(opts, missing+spelled(`"Nan"`, 5)).Quarantined)
			require.Equal(t, "Nan", s.ids())
		})
	}
	s := newSite(t)
	s.load(plain, missing)
	ids := s.rows("asset_id")
	require.Len(t, ids, 4)
	require.NotEqual(t, ids[0], ids[1], "an append derives ids")
}

func TestEqualNumbersAreOneID(t *testing.T) {
	for name, opts := range map[string]job.IngestOptions{"id": upserting, "property": upsertingByK} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.spec.PartitionBy = "bucket(4, asset_id)"
			s.load(opts, spelled("17", 1)+spelled(`"17.0"`, 1)+spelled("017", 1))
			for i, spelling := range []string{"1.7e1", "+17", `"17"`, "17.0"} {
				require.EqualValues(t, 1, s.load(opts, spelled(spelling, 2+i)).Replaced, spelling)
			}
			require.Equal(t, []string{"017/1", "17.0/1", "17/5"}, s.rows("asset_id", "bbox_min_x"))
			require.Contains(t, s.exported(), `"id":17.0,"properties":{"k":17.0}`)
		})
	}
}

func TestAnUpsertFindsANumberThatAnOlderVersionStoredAsSpelled(t *testing.T) {
	s := newSite(t)
	// Without geojson_extra, the string leaves the very row that the number once did.
	s.create(2, "geojson_extra")
	s.load(plain, spelled(`"17.0"`, 1)+spelled(`"18.0"`, 1)+spelled(`"019"`, 1))
	s.setProperties(map[string]string{"geoberg.ledger": `{"v":1}`})
	for _, id := range []string{"17.0", "18", "19"} {
		s.load(upserting, spelled(id, 2))
	}
	require.Equal(t, []string{"019/1", "17/2", "18/2", "19/2"}, s.rows("asset_id", "bbox_min_x"))
}

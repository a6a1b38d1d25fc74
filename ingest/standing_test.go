package ingest

import (
	"fmt"
	"maps"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// create makes the default table on any format version, without some columns.
func (s *site) create(version int, without ...string) {
	def, err := tabledef.Define(s.spec)
	require.NoError(s, err)
	def.Properties["format-version"] = fmt.Sprint(version)
	created, err := s.catalog.Create(s.Context(), tableName, def.Schema, def.Partitioning, def.Properties)
	require.NoError(s, err)
	for _, column := range without {
		_, err = created.Evolve(s.Context(), func(tx *tablemeta.Transaction) error {
			return tx.DropColumn(column)
		})
		require.NoError(s, err)
	}
}

// mark returns a function that rolls the table back to its present state.
func (s *site) mark() (rollBack func()) {
	ref := tablemeta.SnapshotRef{SnapshotID: s.table().Metadata().CurrentSnapshot().SnapshotID, SnapshotRefType: tablemeta.BranchRef}
	return func() {
		_, err := s.table().SetRef(s.Context(), "main", ref)
		require.NoError(s, err)
	}
}

func (s *site) setProperties(properties iceberg.Properties) {
	_, err := s.table().Evolve(s.Context(), func(tx *tablemeta.Transaction) error { return tx.SetProperties(properties) })
	require.NoError(s, err)
}

// blur leaves as little evidence as any upkeep can: one snapshot, and files whose sequence numbers are newer than every load.
func (s *site) blur() {
	s.compact()
	s.compact()
	s.expire()
}

func TestTheLedgerFollowsARollbackThatUpkeepHasErased(t *testing.T) {
	for version := 1; version <= 3; version++ {
		for _, without := range [][]string{nil, {tabledef.IngestionTime}, {tabledef.IngestionTime, "asset_id"}} {
			t.Run(fmt.Sprint("format ", version, " without ", without), func(t *testing.T) {
				s := newSite(t)
				s.create(version, without...)
				s.load(plain, point("a", 1))
				rollBack := s.mark()
				s.load(plain, point("b", 2))
				rollBack()
				s.blur()
				require.Equal(t, 1, s.load(plain, point("a", 1)).Duplicates)
				require.Equal(t, 1, s.load(plain, point("b", 2)).Loaded)
				s.blur()
				require.Equal(t, 1, s.load(plain, point("b", 2)).Duplicates)
				require.Equal(t, []string{"1", "2"}, s.rows("bbox_min_x"))
			})
		}
	}
}

func TestOtherLoadsOfTheSameIDsDoNotHideARollback(t *testing.T) {
	s := newSite(t)
	s.load(upserting, point("a", 1))
	rollBack := s.mark()
	s.load(plain, point("a", 2))
	rollBack()
	s.compact()
	s.expire()
	s.load(plain, point("a", 3))
	s.blur()
	s.load(plain, point("a", 2))
	require.Equal(t, []string{"1", "2", "3"}, s.rows("bbox_min_x"))
}

func TestExpiryRemembersARollbackForTheQuarantine(t *testing.T) {
	for version := 1; version <= 2; version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			s := newSite(t)
			s.create(version, tabledef.IngestionTime)
			s.load(plain, point("a", 1)+noGeometry)
			rollBack := s.mark()
			s.load(plain, point("a", 2)+noGeometry)
			rollBack()
			s.compact()
			s.compact()
			_, _, err := BeforeExpiry(t.Context(), s.env, s.table())
			require.NoError(t, err)
			s.expire()
			require.Len(t, s.quarantine(), 1)
			require.Equal(t, 1, s.load(plain, point("a", 2)+noGeometry).Loaded)
			require.Len(t, s.quarantine(), 2)
		})
	}
}

func TestARollbackCanBeTakenBack(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a"))
	rollBack := s.mark()
	s.load(plain, features("b")+noGeometry)
	rollForward := s.mark()
	rollBack()
	s.load(plain, features("c"))
	rollForward()
	s.blur()
	require.Len(t, s.quarantine(), 1)
	s.load(plain, features("b")+noGeometry)
	s.load(plain, features("c"))
	require.Equal(t, "a b c", s.ids())
}

func TestAnAppendWhoseRowsWereAllUpsertedStaysLoaded(t *testing.T) {
	s := newSite(t)
	s.load(plain, point("a", 1))
	s.load(upserting, point("a", 2))
	for range 2 {
		require.Equal(t, 1, s.load(plain, point("a", 1)).Duplicates)
		s.blur()
	}
}

func TestALedgerBelongsToOneTable(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a")+noGeometry)
	properties := maps.Clone(s.table().Metadata().Properties())

	copied := newSiteIn(t)
	copied.load(plain, features("a", "b"))
	copied.setProperties(iceberg.Properties{ledger.Property: properties[ledger.Property]})
	require.Empty(t, copied.quarantine())
	require.Equal(t, 1, copied.load(plain, features("a")+noGeometry).Loaded)
}

func TestASourceLoadsOnceADate(t *testing.T) {
	s := newSite(t)
	text := point("a", 1, `"properties":{"day":"2020-01-03"}`) + noGeometry
	on := func(day string) job.IngestOptions { return job.IngestOptions{PartitionDate: day} }
	s.load(job.IngestOptions{PartitionDateProperty: "day"}, text)
	for range 2 {
		for _, opts := range []job.IngestOptions{on("2020-01-01"), on("2020-01-02"), on("2020-01-03"), plain} {
			s.load(opts, text)
		}
		require.Equal(t, []string{"2020-01-01", "2020-01-02", "2020-01-03"}, s.rows("partition_date"))
		require.Len(t, s.quarantine(), 3)
		s.blur()
	}
}

func TestASourceWhoseRowsWereDeletedLoadsAgain(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a"))
	files, err := s.table().Files(t.Context())
	require.NoError(t, err)
	s.load(plain, features("b"))
	_, err = s.table().Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Remove: files})
	require.NoError(t, err)
	s.load(plain, features("a"))
	s.load(plain, features("b"))
	require.Equal(t, "a b", s.ids())
}

package deletion_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// The id sorts last, so that it is a bound of its file. The feature's values all have the word "secret".
var erasing = job.DeleteOptions{IDs: []string{"z-secret"}, Erase: true}

func (s *site) tag(name string) int64 {
	id := s.table().Metadata().CurrentSnapshot().SnapshotID
	_, err := s.table().SetRef(s.Context(), name, tablemeta.SnapshotRef{SnapshotID: id, SnapshotRefType: tablemeta.TagRef})
	require.NoError(s, err)
	return id
}

func TestEraseLeavesNoCopyAndKeepsEarlierHistory(t *testing.T) {
	eachFormat(t, func(t *testing.T, spec job.TableSpec) {
		s := newSite(t, spec)
		s.append(s.write("0.json", point("0", "ann")))
		earlier := s.table().Metadata().CurrentSnapshot().SnapshotID
		s.append(s.write("1.json", point("1", "ann")))
		tagged := s.tag("before")
		first := s.write("2.json", point("2", "ann"), point("z-secret", "secret one"), stray("z-secret", "secret two"), stray("3", "ann"))
		s.append(first)
		s.compact()
		mode := job.IngestOptions{Mode: job.Upsert}
		if spec.FormatVersion == 1 {
			s.delete(job.DeleteOptions{IDs: erasing.IDs})
			mode.Mode = job.Append
		}
		second := s.write("3.json", point("z-secret", "secret three"), point("4", "ann"))
		s.load(mode, second)

		plan := s.preview(erasing)
		require.Equal(t, []int64{1, 3, 1}, []int64{plan.Deleted, plan.Erasure.Copies, plan.QuarantineDeleted})
		require.Equal(t, []string{first, second}, plan.Sources)
		require.Len(t, s.quarantined(), 2)
		require.Greater(t, len(s.filesWith("secret")), 6)

		done := s.delete(erasing)
		require.Empty(t, s.filesWith("secret"))
		plan.Commits, plan.Erasure.FilesDeleted = 2, done.Erasure.FilesDeleted
		require.Equal(t, plan, done)
		require.Equal(t, "0 1 2 4", s.ids())
		require.Equal(t, []string{stray("3", "ann")}, s.quarantined())
		meta := s.table().Metadata()
		require.Len(t, meta.Snapshots(), 3)
		require.NotNil(t, meta.SnapshotByID(earlier))
		require.NotNil(t, meta.SnapshotByID(tagged))

		require.Equal(t, &job.DeleteResult{Erasure: &job.Erasure{Snapshots: []job.ExpiredSnapshot(nil)}}, s.delete(erasing))
		require.Equal(t, 2, s.append(first, s.sources+"/0.json").Duplicates, "sending a source again brings nothing back")
		s.expire()
		require.Zero(t, s.must(job.Audit, &job.AuditOptions{Full: true}).(*job.AuditResult).Findings)
	})
}

func TestEraseReachesTheBoundsOfAFileThatIsGone(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	s.append(s.write("a.json", point("1", "ann"), point("z-secret", "secret")))
	s.delete(job.DeleteOptions{IDs: erasing.IDs})
	s.compact()
	s.expire()
	require.NotEmpty(t, s.filesWith("secret"))
	require.Zero(t, s.delete(erasing).Erasure.Copies)
	require.Empty(t, s.filesWith("secret"))
	require.Equal(t, "1", s.ids())
}

func TestEraseReachesEqualityDeletes(t *testing.T) {
	s := newSite(t, job.TableSpec{PartitionBy: "none"})
	s.append(s.write("a.json", point("1", "ann"), point("2", "ann")))
	s.append(s.write("b.json", point("3", "ann"), point("z-secret", "secret")))
	tabletest.DeleteByEquality(t, s.table(), `[{"asset_id": "1"}, {"asset_id": "z-secret"}]`)

	require.Zero(t, s.delete(erasing).Deleted)
	require.Empty(t, s.filesWith("secret"))
	require.Equal(t, "2 3", s.ids())
}

func TestEraseReachesRowsThatASharedPositionDeleteRepeats(t *testing.T) {
	s := newSite(t, job.TableSpec{PartitionBy: "none"})
	s.append(s.write("a.json", point("1", "ann"), point("2", "ann")))
	s.append(s.write("b.json", point("3", "ann"), point("z-secret", "secret")))
	var rows []string
	dataset := tabletest.Fresh(t, s.table())
	tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
		if id, _ := dataset.ID.Bytes(b.Rows[i]); string(id) == "1" || string(id) == "z-secret" {
			rows = append(rows, fmt.Sprintf(`{"file_path": %q, "pos": %d, "row": {"asset_id": %q}}`, b.File.Path, b.Positions[i], id))
		}
	})
	row := iceberg.NestedField{ID: 2147483544, Name: "row", Required: true, Type: &iceberg.StructType{FieldList: []iceberg.NestedField{dataset.ID.Node.Field}}}
	tabletest.CommitForeignDeletes(t, s.table(), &manifest.File{Content: iceberg.EntryContentPosDeletes}, "["+strings.Join(rows, ",")+"]",
		append(iceberg.PositionalDeleteSchema.Fields(), row)...)

	require.Zero(t, s.delete(erasing).Deleted)
	require.Empty(t, s.filesWith("secret"))
	require.Equal(t, "2 3", s.ids())
}

func TestEraseWaitsForAStreamingWritersNextCommit(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	stream := func(epoch string) {
		progress := map[string]string{"spark.sql.streaming.queryId": "query", "spark.sql.streaming.epochId": epoch}
		_, err := s.table().Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Summary: progress})
		require.NoError(t, err)
	}
	s.append(s.write("a.json", point("1", "ann"), point("z-secret", "secret")))
	stream("1")
	again := erasing
	_, err := s.run(job.Delete, &again)
	require.ErrorContains(t, err, "erase again after its next commit")
	require.Equal(t, "1", s.ids())

	stream("2")
	s.delete(erasing)
	require.Empty(t, s.filesWith("secret"))
}

func TestEraseReachesQuarantinedFeaturesThatNoLongerCount(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	broken := strings.Replace(point("z-secret", "x"), "[1,2]", "[1,,2]", 1)
	far := strings.Replace(point("4", "ann"), "[1,2]", "[50,50]", 1)
	s.load(job.IngestOptions{Extent: "0,0,9,9"}, s.write("a.json", point("1", "ann"), stray("2", "secret"), stray("3", "ann"), broken, far))
	require.EqualValues(t, 1, s.load(job.IngestOptions{FromQuarantine: true}).Rows)

	done := s.delete(job.DeleteOptions{Where: "owner = 'secret'", Erase: true})
	require.Equal(t, []int64{2, 2}, []int64{done.QuarantineDeleted, done.Erasure.Unjudged})
	require.Equal(t, []string{stray("3", "ann"), broken}, s.quarantined())
	require.Zero(t, s.delete(job.DeleteOptions{IDs: []string{"z-sec"}, Erase: true}).QuarantineDeleted)
	require.EqualValues(t, 2, s.delete(erasing).QuarantineDeleted)
	require.Empty(t, s.filesWith("secret"))
	require.EqualValues(t, 1, s.load(job.IngestOptions{FromQuarantine: true}).Quarantined)
}

func TestEraseRefusesWhatItCouldNotFinish(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	s.append(s.write("a.json", point("1", "ann"), point("z-secret", "secret"), stray("z-secret", "secret")))
	s.tag("audit-2026")
	s.refuses(erasing, "audit-2026", "--remove")
	s.must(job.Alter, &job.AlterOptions{SetProperties: map[string]string{"gc.enabled": "false"}})
	s.refuses(erasing, "gc.enabled")
	require.Len(t, s.quarantined(), 1)
}

func TestEraseBySourceIsFinishedAfterItsRowsAreGone(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	s.append(s.write("a.json", point("1", "ann")), s.write("b.json", point("2", "secret")))
	opts, cutOff := job.DeleteOptions{Source: "b.json", Erase: true}, *s
	noDeletes := &laketest.Fault{Lasting: true, Match: func(call storage.Call) bool { return call.Op == "delete" && !strings.Contains(call.Path, "findings") }}
	cutOff.catalog = laketest.Open(t, catalog.Config{Warehouse: s.warehouse, Intercept: noDeletes.Intercept})
	_, err := cutOff.run(job.Delete, &opts)
	require.ErrorContains(t, err, "erase again")
	require.NotEmpty(t, s.filesWith("secret"))
	require.Positive(t, s.delete(opts).Erasure.FilesDeleted)
	require.Empty(t, s.filesWith("secret"))
	s.refuses(opts, "no source")
}

func TestEraseFollowsRowsThatAnotherWriterMoves(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	s.append(s.write("a.json", point("1", "ann"), point("z-secret", "secret")))
	overtaken := *s
	overtaken.catalog = laketest.Open(t, catalog.Config{Warehouse: s.warehouse, Intercept: tabletest.Before(laketest.Op("catalog-commit"), func() {
		s.append(s.write("b.json", point("2", "ann"), point("z-secret", "secret again")))
		s.compact()
	})})
	require.EqualValues(t, 2, overtaken.delete(erasing).Deleted)
	require.Empty(t, s.filesWith("secret"))
	require.Equal(t, "1 2", s.ids())
}

func TestEraseReachesPartitionValues(t *testing.T) {
	s := newSite(t, job.TableSpec{PartitionBy: "asset_id"})
	s.append(s.write("a.json", point("1", "ann"), point("z-secret", "x")))
	s.delete(erasing)
	require.Empty(t, s.filesWith("secret"))
	require.Equal(t, "1", s.ids())
}

package ingest

import (
	"cmp"
	"database/sql"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// overflow is more sources than the ledger's head holds.
const overflow = 60

// folder writes sources of one feature, each with a property key of its own.
func (s *site) folder(name string, count int) string {
	for i := range count {
		id := fmt.Sprint(name, "-", i)
		s.write(name+"/"+id+".json", point(id, 1, fmt.Sprintf(`"properties":{"key of %s":1}`, id)))
	}
	return filepath.Join(s.dir, name)
}

func (s *site) companion() *lake.Table {
	companion, err := s.catalog.Load(s.Context(), s.table().CompanionName(1))
	require.NoError(s, err)
	return companion
}

func (s *site) companionFiles() []*manifest.File {
	files, err := s.companion().Files(s.Context())
	require.NoError(s, err)
	return files
}

func (s *site) catalogSQL(statement string) {
	db, err := sql.Open("sqlite", filepath.Join(s.dir, "warehouse", "catalog.db"))
	require.NoError(s, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(s, err)
}

func TestPropertiesStaySmall(t *testing.T) {
	s := newSite(t)
	var folders []string
	for round := range 25 {
		count := 1 + round%5*round%7*6
		folders = append(folders, s.folder(fmt.Sprint(round), count))
		result := s.ingest(plain, folders...)
		require.Equal(t, []int{count, count}, []int{result.Loaded, len(result.NewKeys)})
		size := 0
		for key, value := range s.table().Metadata().Properties() {
			if strings.HasPrefix(key, "geoberg.") {
				size += len(key) + len(value)
			}
		}
		require.Less(t, size, 3000)
	}
	require.Empty(t, s.load(plain, point("x", 1, `"properties":{"key of 0-0":1}`)).NewKeys)
	require.Len(t, s.companionFiles(), 1)
	names, err := s.catalog.List(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{tableName}, names)
}

func TestATableBucketTakesEveryFile(t *testing.T) {
	s := newSite(t)
	s = s.through(func(call storage.Call, do func() error) error {
		folder, extension := filepath.Base(filepath.Dir(call.Path)), filepath.Ext(call.Path)
		allowed := folder == "data" && extension == ".parquet" || folder == "metadata" && (extension == ".avro" || extension == ".json")
		if call.Op == "list" || call.Op == "delete" || (call.Op == "create" || call.Op == "write-file") && !allowed {
			return fs.ErrPermission
		}
		return do()
	})
	folder := s.folder("in", 200)
	s.ingest(plain, folder, s.write("bad.json", features("a")+noGeometry))
	require.Equal(t, 200, s.ingest(plain, folder).Duplicates)
	require.Len(t, s.quarantine(), 1)
	_, err := ClearQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
	require.NoError(t, err)
	require.Empty(t, s.quarantine())
}

// onFile damages the local file at a location.
func onFile(location func(*site) string, damage func(path string) error) func(*site) {
	return func(s *site) {
		path, _ := pathname.Local(location(s))
		require.NoError(s, damage(path))
	}
}

func cutToNothing(path string) error { return os.Truncate(path, 0) }

// flipLastColumn flips a bit in the content of a companion's file, which a scan of the summaries does not read.
func flipLastColumn(path string) error {
	opened, err := parquetfile.OpenParquetFile(path, false)
	if err != nil {
		return err
	}
	defer opened.Close()
	chunk, err := opened.MetaData().RowGroup(0).ColumnChunk(5)
	data, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		return cmp.Or(err, readErr)
	}
	data[cmp.Or(chunk.DictionaryPageOffset(), chunk.DataPageOffset())+chunk.TotalCompressedSize()-1] ^= 1
	return os.WriteFile(path, data, 0o600)
}

func largestFile(s *site) string {
	return slices.MaxFunc(s.companionFiles(), func(a, b *manifest.File) int { return cmp.Compare(a.Size, b.Size) }).Path
}

// companionDamage has the ways to spoil a companion's largest file.
func companionDamage() map[string]func(*site) {
	return map[string]func(*site){
		"a file cut to 0 bytes": onFile(largestFile, cutToNothing),
		"a missing file":        onFile(largestFile, os.Remove),
		"a flipped bit":         onFile(largestFile, flipLastColumn),
		"deleted rows": func(s *site) {
			largest := largestFile(s)
			files := slices.DeleteFunc(s.companionFiles(), func(f *manifest.File) bool { return f.Path != largest })
			_, err := s.companion().Commit(s.Context(), lake.Change{Operation: tablemeta.OpDelete, Remove: files})
			require.NoError(s, err)
		},
	}
}

func TestDamageToTheLedgerStopsIngestUntilItIsForgotten(t *testing.T) {
	damages := companionDamage()
	maps.Copy(damages, map[string]func(*site){
		"a cut metadata file": onFile(func(s *site) string { return s.companion().MetadataLocation() }, cutToNothing),
		"a cut manifest list": onFile(func(s *site) string { return s.companion().Metadata().CurrentSnapshot().ManifestList }, cutToNothing),
		"a dropped companion": func(s *site) { s.catalogSQL(`DELETE FROM iceberg_tables WHERE table_name != 'assets'`) },
		"a rolled back companion": func(s *site) {
			first := tablemeta.SnapshotRef{SnapshotID: s.companion().Metadata().Snapshots()[0].SnapshotID, SnapshotRefType: tablemeta.BranchRef}
			_, err := s.companion().SetRef(s.Context(), "main", first)
			require.NoError(s, err)
		},
		"a changed head": func(s *site) {
			head := s.table().Metadata().Properties()[ledger.Property]
			s.setProperties(iceberg.Properties{ledger.Property: strings.Replace(head, `"linked":120`, `"linked":121`, 1)})
		},
	})
	for name, damage := range damages {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.ingest(plain, s.folder("first", overflow))
			second := s.folder("second", overflow)
			s.ingest(plain, second)
			require.NoError(t, VerifyLedger(t.Context(), s.env, s.table()))
			damage(s)
			err := VerifyLedger(t.Context(), s.env, s.table())
			require.Equal(t, fault.Corrupt, fault.ClassOf(err), "%v", err)
			require.ErrorContains(t, err, "--set-property geoberg.ledger=")
			require.Equal(t, 1, strings.Count(err.Error(), "Restore it"), "%v", err)
			_, err = s.try(plain, second)
			require.Equal(t, fault.Corrupt, fault.ClassOf(err), "%v", err)
			require.Equal(t, 1, strings.Count(err.Error(), "`geoberg table alter gis.assets --set-property geoberg.ledger=`"), "%v", err)
			require.Len(t, s.rows("asset_id"), 2*overflow)

			_, err = s.table().Evolve(t.Context(), func(tx *tablemeta.Transaction) error { return tx.RemoveProperties([]string{ledger.Property}) })
			require.NoError(t, err)
			third := []string{s.folder("third", overflow), s.write("bad.json", features("a")+noGeometry)}
			require.Equal(t, overflow+1, s.ingest(plain, third...).Loaded)
			require.Equal(t, overflow+1, s.ingest(plain, third...).Duplicates)
			require.Len(t, s.quarantine(), 1)
		})
	}
}

// noise is a feature for the quarantine that does not compress.
func noise(size int) string {
	id := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{}).Read(id)
	return fmt.Sprintf(`{"type":"Feature","geometry":null,"id":"%x"}`+"\n", id)
}

func TestADamagedQuarantineIsReportedAndCanBeCleared(t *testing.T) {
	for name, damage := range companionDamage() {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			// The first is too large to share a file with the second.
			s.load(plain, features("a")+noise(300<<10))
			s.load(plain, features("b")+noGeometry)
			require.NoError(t, VerifyLedger(t.Context(), s.env, s.table()))
			damage(s)
			err := VerifyLedger(t.Context(), s.env, s.table())
			require.Equal(t, fault.Corrupt, fault.ClassOf(err), "%v", err)
			require.ErrorContains(t, err, "`geoberg quarantine export gis.assets > FILE`")
			var exported strings.Builder
			s.env.Stdout = &exported
			_, err = ExportQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
			require.Equal(t, fault.Corrupt, fault.ClassOf(err), "%v", err)
			require.ErrorContains(t, err, "`geoberg quarantine clear gis.assets`")
			require.NotContains(t, err.Error(), "quarantine export")
			require.Equal(t, noGeometry, exported.String())
			_, err = ListQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
			require.Equal(t, fault.Corrupt, fault.ClassOf(err), "%v", err)

			cleared, err := ClearQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
			require.NoError(t, err)
			require.Equal(t, 2, int(cleared.Quarantined)+cleared.DamagedSources)
			require.NoError(t, VerifyLedger(t.Context(), s.env, s.table()))
			require.Empty(t, s.quarantine())
			s.load(plain, features("c")+noGeometry)
			require.Len(t, s.quarantine(), 1)
			require.Equal(t, 1, s.load(plain, features("b")+noGeometry).Duplicates)
		})
	}
}

func TestAListReadsAndHoldsOnlyWhatItShows(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a")+noise(4<<20))
	s.load(plain, features("b")+strings.Repeat(noGeometry, 5000))
	var read atomic.Int64
	large := largestFile(s)
	s = s.through(func(call storage.Call, do func() error) error {
		if call == (storage.Call{Op: "open", Path: large}) {
			read.Add(1)
		}
		return do()
	})
	list := func(opts job.QuarantineOptions) (*job.QuarantineResult, error) {
		return ListQuarantine(t.Context(), s.env, s.table(), opts)
	}
	result, err := list(job.QuarantineOptions{Source: "no such source"})
	require.NoError(t, err)
	require.Equal(t, []int64{0, 1}, []int64{result.Quarantined, read.Load()}, "only the summaries are read")
	counted, err := CountQuarantined(t.Context(), s.env, s.table())
	require.NoError(t, err)
	require.Equal(t, []int64{5001, 2}, []int64{counted, read.Load()})

	s.env.Memory = 8 << 20
	result, err = list(job.QuarantineOptions{Limit: 2})
	require.NoError(t, err)
	require.Equal(t, []int{5001, 2}, []int{int(result.Quarantined), len(result.Features)})
	_, err = list(job.QuarantineOptions{Limit: 5001})
	require.ErrorContains(t, err, "does not fit in memory")
}

// The calls of a drop are what it costs on an object store.
func TestASmallDropRarelyTouchesTheCompanion(t *testing.T) {
	s := newSite(t)
	s.ingest(plain, s.folder("first", overflow))
	var mu sync.Mutex
	calls := map[string]int{}
	s = s.through(func(call storage.Call, do func() error) error {
		mu.Lock()
		if strings.Contains(call.Path, "geoberg_") {
			calls[call.Op]++
		}
		mu.Unlock()
		return do()
	})
	const drops = 80
	for i := range drops {
		s.load(plain, features(fmt.Sprint(i)))
	}
	require.LessOrEqual(t, calls["catalog-commit"], drops/40, calls)
	require.LessOrEqual(t, calls["catalog-load"], drops/10, calls)
}

func TestALargeQuarantineComesBackWhole(t *testing.T) {
	s := newSite(t)
	var bad, exported strings.Builder
	for i := range 3 {
		fmt.Fprintf(&bad, `{"type":"Feature","geometry":null,"id":"%s"}`+"\n", strings.Repeat(fmt.Sprint(i), 4<<20))
	}
	s.load(plain, features("a")+bad.String())
	s.env.Stdout = &exported
	_, err := ExportQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
	require.NoError(t, err)
	require.True(t, bad.String() == exported.String())
}

func TestEveryFailingCallAroundTheCompanionConverges(t *testing.T) {
	for _, after := range []bool{false, true} {
		t.Run(fmt.Sprint("after its effect: ", after), func(t *testing.T) {
			s := newSite(t)
			// So many keys send each load to the companion.
			for skip := 0; ; skip++ {
				run := newSiteIn(t)
				var keys []string
				for i := range 700 {
					keys = append(keys, fmt.Sprintf(`"%d":1`, i))
				}
				source := s.write("source.json", point("a", 1, `"properties":{`+strings.Join(keys, ",")+"}")+noGeometry)
				fault := &laketest.Fault{Skip: skip, After: after, Lasting: true, Match: func(c storage.Call) bool { return strings.HasPrefix(c.Op, "catalog-") }}
				_, _ = run.through(fault.Intercept).try(plain, source)
				run.ingest(plain, source)
				require.Equal(t, "a", run.ids(), "failed %v", fault.Failed())
				require.Len(t, run.quarantine(), 1, "failed %v", fault.Failed())
				require.Len(t, run.companionFiles(), 2)
				if len(fault.Failed()) == 0 {
					return
				}
			}
		})
	}
}

func TestTwoProcessesFillTheCompanionAtOnce(t *testing.T) {
	for _, op := range []string{"catalog-create", "catalog-commit"} {
		t.Run(op, func(t *testing.T) {
			s := newSite(t)
			s.load(plain, features("first"))
			mine, theirs := s.folder("mine", overflow), s.folder("theirs", overflow)
			s.before(op, func() { s.ingest(plain, theirs) }).ingest(plain, mine)
			require.Equal(t, 2*overflow, s.ingest(plain, mine, theirs).Duplicates)
		})
	}
}

func TestTheCompanionStaysWithItsTable(t *testing.T) {
	s := newSite(t)
	folder := s.folder("in", overflow)
	s.ingest(plain, folder)
	s.catalogSQL(`UPDATE iceberg_tables SET table_name = 'renamed' WHERE table_name = 'assets'`)
	require.Equal(t, overflow, s.ingest(plain, folder).Loaded, "a new table has the old name")
	result, err := Run(t.Context(), s.env, s.catalog, "gis.renamed", job.IngestOptions{Sources: []string{folder}}, s.spec)
	require.NoError(t, err)
	require.Equal(t, overflow, result.Duplicates)
}

func TestWithNoWarehouseTheCompanionLiesBesideItsTable(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a"))
	s.catalog = laketest.Open(t, catalog.Config{URI: "sqlite:///" + filepath.Join(s.dir, "warehouse", "catalog.db")})
	s.load(plain, features("b")+noGeometry)
	require.Equal(t, filepath.Dir(s.table().Metadata().Location()), filepath.Dir(s.companion().Metadata().Location()))
	require.Len(t, s.quarantine(), 1)
}

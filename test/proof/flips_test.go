package proof

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
)

var flips = flag.Int("flips", 72, "how many bits the sweep flips")

// fileKinds take turns in the sweep. The ledger's files hold the quarantine too.
var fileKinds = []string{"data", "delete", "manifest", "manifest list", "metadata", "ledger"}

// sweep is a table with some history, and what the jobs must find in it.
type sweep struct {
	*world
	// loaded is the first load, which must never land again.
	loaded step
	// cells has every column of each row as another library reads it.
	cells       map[string]string
	quarantined []job.QuarantinedFeature
	files       map[string][]string
	// upserted are the rows that the current round may change.
	upserted rows
}

// TestFlippedBitsNeverBecomePermanent flips one bit, runs every job, and flips the bit back.
// A job may fail, but the table must then hold exactly what the jobs that succeeded made of it.
func TestFlippedBitsNeverBecomePermanent(t *testing.T) {
	for _, formatVersion := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", formatVersion), func(t *testing.T) {
			t.Parallel()
			s := newSweep(t, formatVersion)
			restore, noticed := s.checkpoint(), map[string]int{}
			for i := range *flips / 2 {
				kind := fileKinds[i%len(fileKinds)]
				path := s.files[kind][s.random.IntN(len(s.files[kind]))]
				if i < len(fileKinds) {
					path = s.files[kind][0] // Even a short sweep meets a file of each kind that jobs need.
				}
				info, err := os.Stat(path)
				require.NoError(t, err)
				bit := s.random.Int64N(8 * info.Size())
				found, err := s.survive(path, bit)
				require.NoError(t, err, "seed %d, flip %d: bit %d of the %s file %s", *seed, i, bit, kind, path)
				if found {
					noticed[kind]++
				}
				restore()
			}
			t.Logf("%d flips, of which a job reported: %v", *flips/2, noticed)
			require.Len(t, noticed, len(fileKinds), "no job ever read some kind of file")
		})
	}
}

func newSweep(t *testing.T, formatVersion int) *sweep {
	s := &sweep{world: newWorld(t, uint64(100+formatVersion), formatVersion)}
	// Enough sources that the ledger outgrows its table property, and one with a feature for the quarantine.
	var sources []string
	all := rows{}
	for i := range 60 {
		batch := rows{s.newName("a"): row{float64(i) / 2, float64(i) / 2}}
		text := batch.geoJSON()
		if i == 0 {
			text += `{"type":"Feature","id":"bad","geometry":null,"properties":{}}` + "\n"
		}
		all, sources = all.with(batch), append(sources, s.site.Write(s.newName("source"), text))
	}
	s.loaded = ingesting(all, job.IngestOptions{Mode: job.Append, Sources: sources})
	s.do(s.loaded)
	s.loaded.effect = unchanged
	for _, next := range []func() step{
		func() step { return s.appending("b") },
		func() step {
			return step{nil, onTable(compaction.Run, job.CompactOptions{Force: true, Partitions: []string{"asset_id_bucket=0"}}), unchanged}
		},
		func() step { return s.upserting("a") },
		func() step { return s.appending("c") },
	} {
		s.do(next())
	}
	var err error
	s.cells, err = readCells(t.Context(), s.table())
	require.NoError(t, err)
	s.quarantined, err = s.listQuarantine()
	require.NoError(t, err)
	require.Len(t, s.quarantined, 1)
	s.files = s.filesByKind(s.table())
	s.files["ledger"] = s.ledgerFiles()
	return s
}

func (s *sweep) filesByKind(tbl *lake.Table) map[string][]string {
	files := map[string][]string{}
	add := func(kind, location string) {
		if path, _ := pathname.Local(location); !slices.Contains(files[kind], path) {
			files[kind] = append(files[kind], path)
		}
	}
	// The newest file of each kind comes first, and is chosen twice as often.
	add("metadata", tbl.MetadataLocation())
	for _, entry := range tbl.Metadata().PreviousFiles() {
		add("metadata", entry.MetadataFile)
	}
	for _, snapshot := range slices.Backward(laketest.Library(tbl).Metadata().Snapshots()) {
		add("manifest list", snapshot.ManifestList)
		manifests, err := snapshot.Manifests(iceio.LocalFS{})
		require.NoError(s, err)
		for _, manifest := range manifests {
			add("manifest", manifest.FilePath())
			for entry, err := range manifest.Entries(iceio.LocalFS{}, true) {
				require.NoError(s, err)
				add(map[bool]string{true: "data", false: "delete"}[entry.DataFile().ContentType() == iceberg.EntryContentData], entry.DataFile().FilePath())
			}
		}
	}
	for kind, paths := range files {
		files[kind] = append(paths, paths[0])
	}
	return files
}

// ledgerFiles returns the companion's files. Those with rows are chosen most often.
func (s *sweep) ledgerFiles() []string {
	companion, err := s.catalog.Load(s.Context(), s.table().CompanionName(1))
	require.NoError(s, err)
	files := s.filesByKind(companion)
	return slices.Concat(files["data"], files["data"], files["manifest"][:1], files["manifest list"][:1], files["metadata"][:1])
}

func flip(path string, bit int64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data[bit/8] ^= 1 << (bit % 8)
	return os.WriteFile(path, data, 0o600)
}

// survive reports whether a job noticed the flip, and fails if the flip outlives its file's repair.
func (s *sweep) survive(path string, bit int64) (noticed bool, err error) {
	if err := flip(path, bit); err != nil {
		return false, err
	}
	states := []rows{s.rows}
	s.upserted = s.newBatch("a", 3)
	steps := []step{
		s.appending("d"), s.load(s.upserted, job.Upsert), s.loaded, compacting(true), compacting(false), repairing(), expiring(1, false), expiring(1, true),
		s.auditing(), s.exporting(&states), s.reviewing(),
	}
	s.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for _, next := range steps {
		switch err := s.call(next, nil); {
		case errors.Is(err, errWrongAnswer):
			return false, err
		case err == nil:
			states = append(states, next.effect(states[len(states)-1]))
		case fault.ClassOf(err) == fault.Corrupt:
			noticed = true
		default:
			return false, fmt.Errorf("%v did not call it damage: %w", next.args, err)
		}
	}
	// A file that no snapshot needs any more may have gone.
	if err := flip(path, bit); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return noticed, s.checkWhole(states)
}

// checkWhole requires the last state, with every cell of the rows that no job changed, and a whole ledger and quarantine.
func (s *sweep) checkWhole(states []rows) error {
	if err := s.call(s.loaded, nil); err != nil {
		return fmt.Errorf("the first load, sent again: %w", err)
	}
	if err := s.verify(states...); err != nil {
		return err
	}
	if err := s.rows.oneOf(states[len(states)-1:]); err != nil {
		return err
	}
	return errors.Join(s.checkCells(s.table()), s.call(s.reviewing(), nil), s.call(s.auditing(), nil))
}

func (s *sweep) checkCells(tbl *lake.Table) error {
	cells, err := readCells(s.Context(), tbl)
	if err != nil {
		return err
	}
	for id, was := range s.cells {
		if _, upserted := s.upserted[id]; !upserted && cells[id] != was {
			return fmt.Errorf("row %s was %s and is %s", id, was, cells[id])
		}
	}
	return nil
}

// errWrongAnswer is a job that succeeded with a wrong result.
var errWrongAnswer = errors.New("wrong answer")

func (s *sweep) auditing() step {
	full := func(ctx context.Context, env job.Env, tbl *lake.Table, opts job.AuditOptions) (*job.AuditResult, error) {
		result, err := audit.Run(ctx, env, tbl, opts)
		if err != nil || result.Findings > 0 {
			return result, cmp.Or(err, fault.Errorf(fault.Corrupt, "findings: %v", result))
		}
		// What passes a full audit reads right in another library.
		if err := s.checkCells(tbl); err != nil {
			return nil, fmt.Errorf("%w: the audit passed, but %w", errWrongAnswer, err)
		}
		return result, nil
	}
	return step{[]string{"audit", "--full"}, onTable(full, job.AuditOptions{Full: true}), unchanged}
}

func (s *sweep) exporting(states *[]rows) step {
	run := func(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExportOptions) (*job.ExportResult, error) {
		var out bytes.Buffer
		env.Stdout = &out
		result, err := export.Run(ctx, env, tbl, opts)
		if err != nil {
			return nil, err
		}
		got := rows{}
		for line := range bytes.Lines(out.Bytes()) {
			var feature struct {
				ID       string
				Geometry struct{ Coordinates [2]float64 }
			}
			if err := json.Unmarshal(line, &feature); err != nil {
				return nil, fmt.Errorf("%w: %w", errWrongAnswer, err)
			}
			got[feature.ID] = row{feature.Geometry.Coordinates[0], feature.Geometry.Coordinates[0]}
		}
		if err := got.oneOf((*states)[len(*states)-1:]); err != nil {
			return nil, fmt.Errorf("%w: an export: %w", errWrongAnswer, err)
		} else if result.Rows != int64(len(got)) {
			return nil, fmt.Errorf("%w: an export counted %d rows, and wrote %d ids", errWrongAnswer, result.Rows, len(got))
		}
		return result, nil
	}
	return step{[]string{"export"}, onTable(run, job.ExportOptions{Format: job.SequenceFormat}), unchanged}
}

func (s *sweep) listQuarantine() ([]job.QuarantinedFeature, error) {
	tbl, err := s.catalog.Load(s.Context(), tableName)
	if err != nil {
		return nil, err
	}
	result, err := ingest.ListQuarantine(s.Context(), s.env(), tbl, job.QuarantineOptions{Limit: 10})
	if err != nil {
		return nil, err
	}
	return result.Features, nil
}

func (s *sweep) reviewing() step {
	return step{[]string{"quarantine", "list"}, func(context.Context, job.Env, *lake.Catalog) error {
		features, err := s.listQuarantine()
		if err == nil && !reflect.DeepEqual(features, s.quarantined) {
			return fmt.Errorf("%w: the quarantine holds %v", errWrongAnswer, features)
		}
		return err
	}, unchanged}
}

func readCells(ctx context.Context, tbl *lake.Table) (map[string]string, error) {
	var options []table.ScanOption
	if tbl.Metadata().Version() >= 3 {
		options = append(options, table.WithRowLineage())
	}
	_, batches, err := laketest.Library(tbl).Scan(options...).ToArrowRecords(ctx)
	if err != nil {
		return nil, err
	}
	cells := map[string]string{}
	for batch, err := range batches {
		if err != nil {
			return nil, err
		}
		for i := range int(batch.NumRows()) {
			var values []string
			for _, column := range batch.Columns() {
				values = append(values, column.ValueStr(i))
			}
			cells[strings.Clone(values[0])] = strings.Join(values, "|")
		}
		batch.Release()
	}
	return cells, nil
}

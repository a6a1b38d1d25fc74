package proof

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
)

// row is a point and the low edge of its stored box, which is x unless a test damaged it.
type row struct{ x, minX float64 }

// rows is the model of a table, by asset_id. Its methods return changed copies.
type rows map[string]row

func (r rows) with(batch rows) rows {
	merged := rows{}
	maps.Copy(merged, r)
	maps.Copy(merged, batch)
	return merged
}

func (r rows) repaired() rows {
	fixed := rows{}
	for id, value := range r {
		fixed[id] = row{value.x, value.x}
	}
	return fixed
}

func (r rows) geoJSON() string {
	var text strings.Builder
	for _, id := range slices.Sorted(maps.Keys(r)) {
		fmt.Fprintf(&text, `{"type":"Feature","id":%q,"geometry":{"type":"Point","coordinates":[%v,1]},"properties":{}}`+"\n", id, r[id].x)
	}
	return text.String()
}

// differences names the rows that are lost, extra or changed.
func (r rows) differences(want rows) (found []string) {
	for _, id := range slices.Sorted(maps.Keys(r.with(want))) {
		got, present := r[id]
		switch wanted, expected := want[id]; {
		case !present:
			found = append(found, "lost "+id)
		case !expected:
			found = append(found, "extra "+id)
		case got != wanted:
			found = append(found, "changed "+id)
		}
	}
	return found
}

// oneOf requires that the rows equal one of the allowed states.
func (r rows) oneOf(allowed []rows) error {
	var mismatches []error
	for _, want := range allowed {
		found := r.differences(want)
		if len(found) == 0 {
			return nil
		}
		mismatches = append(mismatches, errors.New(strings.Join(found[:min(len(found), 5)], ", ")))
	}
	return fmt.Errorf("the rows match no allowed state: %w", errors.Join(mismatches...))
}

func readRows(ctx context.Context, tbl *lake.Table, snapshotID int64) (rows, error) {
	scan := laketest.Library(tbl).Scan(table.WithSnapshotID(snapshotID), table.WithSelectedFields("asset_id", "geom_wkb", "bbox_min_x"))
	_, batches, err := scan.ToArrowRecords(ctx)
	if err != nil {
		return nil, err
	}
	read := rows{}
	for batch, err := range batches {
		if err != nil {
			return nil, err
		}
		for i := range int(batch.NumRows()) {
			id := strings.Clone(batch.Column(0).ValueStr(i))
			if _, twice := read[id]; twice {
				return nil, errors.New("doubled " + id)
			}
			wkb := batch.Column(1).(*array.Binary).Value(i)
			read[id] = row{math.Float64frombits(binary.LittleEndian.Uint64(wkb[5:])), batch.Column(2).(*array.Float64).Value(i)}
		}
		batch.Release()
	}
	return read, nil
}

// history holds the rows of each snapshot as they were first seen.
type history map[int64]rows

// check reads every retained snapshot. A known one must be unchanged, and a new
// one must hold an allowed state. It returns the current rows.
func (h history) check(ctx context.Context, tbl *lake.Table, allowed ...rows) (rows, error) {
	for _, snapshot := range tbl.Metadata().Snapshots() {
		want := allowed
		if known, ok := h[snapshot.SnapshotID]; ok {
			want = []rows{known}
		}
		read, err := readRows(ctx, tbl, snapshot.SnapshotID)
		if err == nil {
			err = read.oneOf(want)
		}
		if err != nil {
			return nil, fmt.Errorf("snapshot %d (%s): %w", snapshot.SequenceNumber, snapshot.Summary.Operation, err)
		}
		h[snapshot.SnapshotID] = read
	}
	var current rows
	if head := tbl.Metadata().CurrentSnapshot(); head != nil {
		current = h[head.SnapshotID]
	}
	return current, current.oneOf(allowed)
}

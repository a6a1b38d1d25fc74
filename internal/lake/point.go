package lake

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// The points that every table has.
const (
	// Current is the head of the main branch.
	Current = "current"
	// Previous is the state before the last change that was no compaction. A rollback is a change too.
	Previous = "previous"
)

// PointForms says, for help texts, how a point is written.
const PointForms = `a snapshot id, a tag or branch, a date or time, or "previous"`

var errPinned = errors.New("a view of a point in its history cannot be changed")

// AsOf returns a read-only view of the table at a point: a snapshot id, a tag or branch, a time, Current or Previous.
// As in Java, the head of a branch has today's schema, and any other point has its snapshot's.
// An empty point is the table itself. A view of the time before the first load has no current snapshot.
func (t *Table) AsOf(point string) (*Table, error) {
	if point == "" {
		return t, nil
	}
	snapshot, isHead, err := t.resolve(point)
	if err != nil {
		return nil, err
	}
	if isHead {
		return t.pin(snapshot, t.Metadata().CurrentSchema()), nil
	}
	return t.AtSnapshot(snapshot), nil
}

// BeforeLastChange is AsOf for the state before the last change, even where another engine has given that name to a tag.
func (t *Table) BeforeLastChange() (*Table, error) {
	snapshot, err := t.beforeChange(t.Metadata().CurrentSnapshot(), t.Timeline())
	return t.AtSnapshot(snapshot), err
}

// AtSnapshot returns a read-only view of a snapshot with its own schema. A nil snapshot is the empty table.
func (t *Table) AtSnapshot(snapshot *tablemeta.Snapshot) *Table {
	if snapshot != nil && snapshot.SchemaID != nil {
		for _, schema := range t.Metadata().Schemas() {
			if schema.ID == *snapshot.SchemaID {
				return t.pin(snapshot, schema)
			}
		}
	}
	return t.pin(snapshot, t.Metadata().CurrentSchema())
}

func (t *Table) pin(snapshot *tablemeta.Snapshot, schema *iceberg.Schema) *Table {
	version := *t.version
	version.Metadata = version.Metadata.At(snapshot, schema)
	return t.at(&version)
}

// resolve also reports whether the point is the head of a branch. Another engine's name for a reference wins over ours.
func (t *Table) resolve(point string) (snapshot *tablemeta.Snapshot, isHead bool, err error) {
	metadata := t.Metadata()
	if ref := RefOf(metadata, point); ref != nil {
		if snapshot = metadata.SnapshotByID(ref.SnapshotID); snapshot == nil {
			err = fault.Errorf(fault.Usage, "%s: %q names snapshot %d, which has expired", t.name, point, ref.SnapshotID)
		}
		return snapshot, ref.SnapshotRefType == tablemeta.BranchRef, err
	}
	if point == Current || point == tablemeta.MainBranch {
		return metadata.CurrentSnapshot(), true, nil
	}
	if point == Previous {
		snapshot, err = t.beforeChange(metadata.CurrentSnapshot(), t.Timeline())
		return snapshot, false, err
	}
	id, notAnID := strconv.ParseInt(point, 10, 64)
	if snapshot = metadata.SnapshotByID(id); notAnID == nil && snapshot != nil {
		return snapshot, false, nil
	}
	// Eight digits may be a date, but no longer number is taken for one: it could be a snapshot that has expired.
	if when, ok := parseTime(point, time.Now()); ok && (notAnID != nil || len(point) == len("20270108")) {
		snapshot, err = t.currentAt(when)
		return snapshot, false, err
	}
	if notAnID == nil {
		return nil, false, fault.Errorf(fault.Usage, "%s has no snapshot %d: it has expired, or never was this table's. %s", t.name, id, t.describePoints())
	}
	return nil, false, fault.Errorf(fault.Usage, `%s has no tag or branch %.80q, and that is not a snapshot id, "previous", or a time such as 2027-01-08, "2027-01-08 02:30" or "3h ago". %s`,
		t.name, point, t.describePoints())
}

// describePoints says what there is to choose from.
func (t *Table) describePoints() string {
	snapshots := t.Metadata().Snapshots()
	if len(snapshots) == 0 {
		return "It has no snapshots yet"
	}
	text := "It has " + display.Count(len(snapshots), "snapshot")
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(t.Metadata().Refs())), func(name string) bool { return name == tablemeta.MainBranch })
	if len(names) > 0 {
		const shown = 10
		text += fmt.Sprintf(" and the names %s", strings.Join(names[:min(shown, len(names))], ", "))
		if len(names) > shown {
			text += fmt.Sprintf(" and %d more", len(names)-shown)
		}
	}
	return fmt.Sprintf("%s; `geoberg history %s` lists them", text, t.name)
}

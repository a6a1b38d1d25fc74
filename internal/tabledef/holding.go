package tabledef

import (
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// These table properties end in a field id. They outlive their column, since old snapshots still have it.
const (
	propertyPrefix = "geoberg.property-of."
	inMapPrefix    = "geoberg.in-map."
)

// PropertyKey returns the table property that says which property a renamed column holds.
func PropertyKey(fieldID int) string { return propertyPrefix + strconv.Itoa(fieldID) }

// PropertyIn returns the name of the property that a column holds: its own, or the one that it had before a rename.
func PropertyIn(dataset *datafile.Dataset, leaf *parquetrow.Leaf) string {
	return dataset.Table.Metadata().Properties().Get(PropertyKey(leaf.ID), leaf.Name)
}

// LeafFor returns the column of a name, or else the renamed one that holds the property of that name, or nil.
func LeafFor(dataset *datafile.Dataset, name string) *parquetrow.Leaf {
	if leaf := dataset.LeafNamed(name); leaf != nil {
		return leaf
	}
	properties := dataset.Table.Metadata().Properties()
	for _, leaf := range dataset.Leaves {
		if held, renamed := properties[PropertyKey(leaf.ID)]; renamed && held == name {
			return leaf
		}
	}
	return nil
}

// PropertiesNamed replaces the names of renamed columns with those of their properties.
func PropertiesNamed(dataset *datafile.Dataset, names []string) (properties []string) {
	for _, name := range names {
		if leaf := dataset.LeafNamed(name); leaf != nil {
			name = PropertyIn(dataset, leaf)
		}
		properties = append(properties, name)
	}
	return properties
}

// InMapKey returns the table property that says why some of a column's values are in the map instead.
// Once none is, it holds the time of the first snapshot of which that is known.
func InMapKey(fieldID int) string { return inMapPrefix + strconv.Itoa(fieldID) }

// The reasons for which a column's values are in the map.
const (
	Filling = "filling"
	Misfits = "misfits"
	// Leaving columns are about to be dropped or replaced.
	Leaving = "leaving"
	left    = "left at "
)

// LeftAt is what becomes of Leaving when the column goes. The snapshot is the one that has no values in it.
func LeftAt(snapshotID int64) string { return left + strconv.FormatInt(snapshotID, 10) }

// MayBeInMap reports whether a row whose column is null may have the property in its map.
func MayBeInMap(dataset *datafile.Dataset, leaf *parquetrow.Leaf) bool {
	meta := dataset.Table.Metadata()
	state, marked := meta.Properties()[InMapKey(leaf.ID)]
	filled, err := strconv.ParseInt(state, 10, 64)
	return marked && (err != nil || isBefore(meta.CurrentSnapshot(), filled))
}

// PartlyInMap lists the promoted columns for which MayBeInMap holds.
func PartlyInMap(dataset *datafile.Dataset) []Column {
	return slices.DeleteFunc(Promoted(dataset), func(c Column) bool { return !MayBeInMap(dataset, c.Leaf) })
}

func isBefore(snapshot *tablemeta.Snapshot, millis int64) bool {
	return snapshot != nil && snapshot.TimestampMs < millis
}

// Unfilled lists the columns that table alter has yet to fill, as it takes them.
func Unfilled(dataset *datafile.Dataset) (specs []string) {
	for _, column := range Promoted(dataset) {
		if dataset.Table.Metadata().Properties()[InMapKey(column.ID)] == Filling {
			specs = append(specs, column.Name+":"+strings.ReplaceAll(column.Type.String(), " ", ""))
		}
	}
	return specs
}

// KeepsMisfits reports whether a value that does not fit a column belongs in the map.
func KeepsMisfits(dataset *datafile.Dataset, leaf *parquetrow.Leaf) bool {
	return dataset.Table.Metadata().Properties()[InMapKey(leaf.ID)] == Misfits
}

// UnfilledAt returns the table properties to set before a rollback to a snapshot whose columns were yet to be filled.
func UnfilledAt(properties iceberg.Properties, snapshot *tablemeta.Snapshot) iceberg.Properties {
	unfilled := iceberg.Properties{}
	for key, state := range properties {
		if filled, err := strconv.ParseInt(state, 10, 64); err == nil && strings.HasPrefix(key, inMapPrefix) && isBefore(snapshot, filled) {
			unfilled[key] = Filling
		}
	}
	return unfilled
}

// MovedOut lists the columns of an earlier schema whose values were moved to the map before they left a later one.
func MovedOut(earlier *iceberg.Schema, later *tablemeta.Metadata) (columns []iceberg.NestedField) {
	for _, field := range earlier.Fields() {
		state := later.Properties()[InMapKey(field.ID)]
		if _, kept := later.CurrentSchema().FindFieldByID(field.ID); !kept && (state == Leaving || strings.HasPrefix(state, left)) {
			columns = append(columns, field)
		}
	}
	return columns
}

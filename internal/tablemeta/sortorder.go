package tablemeta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
)

// SortOrder is an order that rows may have within a file. Order 0 is unsorted, and has no fields.
type SortOrder struct {
	ID     int
	Fields []SortField
}

// SortField is one key of an order.
type SortField struct {
	// SourceIDs has at least one column's id.
	SourceIDs  []int
	Transform  iceberg.Transform
	Descending bool
}

// UnmarshalJSON refuses an order that the specification does not allow.
func (o *SortOrder) UnmarshalJSON(text []byte) error {
	stored, err := parseObject(text)
	if err := cmp.Or(err, stored.require("order-id", &o.ID), stored.require("fields", &o.Fields)); err != nil {
		return err
	}
	if o.ID < 0 || (o.ID == 0) != (len(o.Fields) == 0) {
		return fmt.Errorf("there can be no order %d with %d fields", o.ID, len(o.Fields))
	}
	return nil
}

// UnmarshalJSON refuses a field that the specification does not allow.
func (f *SortField) UnmarshalJSON(text []byte) error {
	var transform, direction, nulls string
	var source *int
	stored, err := parseObject(text)
	if err := cmp.Or(err, stored.read("source-id", &source), stored.read("source-ids", &f.SourceIDs),
		stored.require("transform", &transform), stored.require("direction", &direction), stored.require("null-order", &nulls)); err != nil {
		return err
	}
	if source != nil && f.SourceIDs != nil {
		return errors.New("it has both source-id and source-ids")
	} else if source != nil {
		f.SourceIDs = []int{*source}
	}
	if len(f.SourceIDs) == 0 || slices.Min(f.SourceIDs) <= 0 {
		return errors.New("it names no column")
	}
	if f.Descending = direction == "desc"; !f.Descending && direction != "asc" || nulls != "nulls-first" && nulls != "nulls-last" {
		return fmt.Errorf("%q and %q are no direction and null order", direction, nulls)
	}
	f.Transform, err = iceberg.ParseTransform(transform)
	return err
}

// checkAgainst refuses an order that rows of a schema cannot have.
func (o SortOrder) checkAgainst(schema *iceberg.Schema) error {
	for _, field := range o.Fields {
		for i, id := range field.SourceIDs {
			typ, _ := schema.FindTypeByID(id)
			if _, primitive := typ.(iceberg.PrimitiveType); !primitive || i == 0 && !field.Transform.CanTransform(typ) {
				return fmt.Errorf("sort order %d uses %s of field %d, which the current schema does not offer", o.ID, field.Transform, id)
			}
		}
	}
	return nil
}

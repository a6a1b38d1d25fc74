package datafile

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/sortkeys"
)

// keptOrder is what the footer says of a file whose rows stayed in the order of the file before it.
const keptOrder = "kept"

// sortFields returns the fields of one of the table's sort orders. The unsorted one has none.
func (d *Dataset) sortFields(orderID int) []tablemeta.SortField {
	return d.Table.Metadata().SortOrderByID(orderID).Fields
}

// IsSorted reports whether the manifest declares a file to be in one of the table's sort orders.
func (d *Dataset) IsSorted(file *manifest.File) bool {
	return file.SortOrderID != nil && len(d.sortFields(*file.SortOrderID)) > 0
}

// declaredOrder returns the id of a sort order of the table that files in this order truly follow, or 0.
func (d *Dataset) declaredOrder(arranged sortkeys.Order) int {
	if arranged != sortkeys.BBox || d.MinX == nil {
		return 0
	}
	columns := []int{d.MinX.ID, d.MinY.ID}
	for _, order := range d.Table.Metadata().SortOrders() {
		fields := order.Fields
		if len(fields) > 0 && slices.EqualFunc(fields, columns[:min(len(fields), 2)], func(field tablemeta.SortField, id int) bool {
			return field.SourceIDs[0] == id && !field.Descending && field.Transform.Equals(iceberg.IdentityTransform{})
		}) {
			return order.ID
		}
	}
	return 0
}

// sortedFile is a file whose rows are rewritten in the order in which they are. Their tags are their positions.
type sortedFile struct {
	orderID int
	keys    []*parquetrow.Leaf
	// disturbed is set once an edit has changed a key, after which the order is no longer declared.
	disturbed atomic.Bool
}

func (d *Dataset) newSortedFile(file *manifest.File) *sortedFile {
	s := &sortedFile{orderID: *file.SortOrderID}
	for _, field := range d.sortFields(s.orderID) {
		if key := d.Leaf(field.SourceIDs[0]); key != nil {
			s.keys = append(s.keys, key)
		}
	}
	return s
}

func (s *sortedFile) noteEdit(before, after parquetrow.Row) {
	for _, key := range s.keys {
		was, wasSet := key.Bytes(before)
		if is, isSet := key.Bytes(after); isSet != wasSet || !bytes.Equal(was, is) {
			s.disturbed.Store(true)
		}
	}
}

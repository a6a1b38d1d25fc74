package datafile

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/sortkeys"
)

// keptOrder is what the footer says of a file whose rows stayed in the order of the file before it.
const keptOrder = "kept"

// sortFields returns the fields of one of the table's sort orders. The unsorted one has none.
func (f *Dataset) sortFields(orderID int) (fields []table.SortField) {
	for _, order := range f.Table.Metadata().SortOrders() {
		if order.OrderID() == orderID {
			for _, field := range order.Fields() {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// IsSorted reports whether the manifest declares a file to be in one of the table's sort orders.
func (f *Dataset) IsSorted(file *manifest.File) bool {
	return file.SortOrderID != nil && len(f.sortFields(*file.SortOrderID)) > 0
}

// declaredOrder returns the id of a sort order of the table that the files will truly follow, or 0.
func (w *Writer) declaredOrder() int {
	if w.order != sortkeys.BBox || w.dataset.MinX == nil {
		return 0
	}
	columns := []int{w.dataset.MinX.ID, w.dataset.MinY.ID}
	for _, order := range w.dataset.Table.Metadata().SortOrders() {
		fields := w.dataset.sortFields(order.OrderID())
		if len(fields) > 0 && slices.EqualFunc(fields, columns[:min(len(fields), 2)], func(field table.SortField, id int) bool {
			return field.SourceID() == id && field.Direction == table.SortASC && field.Transform.Equals(iceberg.IdentityTransform{})
		}) {
			return order.OrderID()
		}
	}
	return 0
}

// sortedFile is a file whose rows are rewritten in the order in which they are. Their tags are their positions.
type sortedFile struct {
	orderID int
	keys    []*Leaf
	// disturbed is set once an edit has changed a key, after which the order is no longer declared.
	disturbed atomic.Bool
}

func (f *Dataset) newSortedFile(file *manifest.File) *sortedFile {
	s := &sortedFile{orderID: *file.SortOrderID}
	for _, field := range f.sortFields(s.orderID) {
		s.keys = append(s.keys, present(f.Leaf(field.SourceID()))...)
	}
	return s
}

func (s *sortedFile) noteEdit(before, after Row) {
	for _, key := range s.keys {
		was, wasSet := key.Bytes(before)
		if is, isSet := key.Bytes(after); isSet != wasSet || !bytes.Equal(was, is) {
			s.disturbed.Store(true)
		}
	}
}

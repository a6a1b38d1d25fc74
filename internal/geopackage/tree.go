package geopackage

import (
	"encoding/binary"
	"slices"
)

var be = binary.BigEndian

// The kinds of page in a table's tree, and the most levels that SQLite allows it.
const (
	interiorPage = 5
	leafPage     = 13
	maxDepth     = 20
)

// tree walks the pages of one table, as https://sqlite.org/fileformat2.html lays them out. Queries take five times as long.
type tree struct {
	file
	table string
	// pages has a buffer for each level, and one for overflow pages.
	pages [maxDepth + 1][]byte
	// rows gets the record of each row, after its key and size. rowRead is called after each, and may take them.
	rows    []byte
	rowRead func() error

	// Keys must rise, and records must fit in the file together. So no loop among the pages lasts.
	key        int64
	hasKey     bool
	recordSize int64
}

// rowPrefix is the length of a row's key and size in tree.rows.
const rowPrefix = 8 + 4

// cutRow takes the first of some tree.rows.
func cutRow(rows []byte) (key int64, record, rest []byte) {
	end := rowPrefix + int(be.Uint32(rows[8:]))
	return int64(be.Uint64(rows)), rows[rowPrefix:end], rows[end:]
}

func (t *tree) broken(page uint32) error {
	return damaged("the table %q is broken at page %d", t.table, page)
}

// page returns the usable part of a page, in the buffer of a level.
func (t *tree) page(number uint32, level int) ([]byte, error) {
	// The first page belongs to the schema.
	if number < 2 || int64(number)*int64(t.pageSize) > t.Size() {
		return nil, t.broken(number)
	}
	if t.pages[level] == nil {
		t.pages[level] = make([]byte, t.usable)
	}
	if n, err := t.ReadAt(t.pages[level], int64(number-1)*int64(t.pageSize)); n < t.usable {
		return nil, err
	}
	return t.pages[level], nil
}

func (t *tree) walk(number uint32, depth int) error {
	if depth == maxDepth {
		return t.broken(number)
	}
	page, err := t.page(number, depth)
	if err != nil {
		return err
	}
	isLeaf, cells, pointers := page[0] == leafPage, int(be.Uint16(page[3:])), 12
	if isLeaf {
		pointers = 8
	}
	if !isLeaf && page[0] != interiorPage || cells == 0 && (depth > 0 || !isLeaf) || pointers+2*cells > len(page) {
		return t.broken(number)
	}
	for i := 0; i < cells && err == nil; i++ {
		switch at := int(be.Uint16(page[pointers+2*i:])); {
		case at < pointers+2*cells || at > len(page)-4:
			err = t.broken(number)
		case isLeaf:
			err = t.readRow(number, page[at:])
		default:
			err = t.descend(page[at:], depth)
		}
	}
	if err != nil || isLeaf {
		return err
	}
	return t.walk(be.Uint32(page[8:]), depth+1)
}

// descend follows a cell that has a child's number, and the highest key that may lie there.
func (t *tree) descend(cell []byte, depth int) error {
	if err := t.walk(be.Uint32(cell), depth+1); err != nil {
		return err
	}
	highest, rest := cutVarint(cell[4:])
	if rest == nil || int64(highest) < t.key {
		return outOfOrder(t.table)
	}
	t.key = int64(highest)
	return nil
}

func outOfOrder(table string) error { return damaged("the rows of %q are out of order", table) }

func (t *tree) readRow(page uint32, cell []byte) error {
	size, cell := cutVarint(cell)
	key, cell := cutVarint(cell)
	switch {
	case cell == nil || size > uint64(t.Size()-t.recordSize):
		return t.broken(page)
	case size > maxRow:
		return errLargeRow
	case t.hasKey && int64(key) <= t.key:
		return outOfOrder(t.table)
	}
	t.key, t.hasKey, t.recordSize = int64(key), true, t.recordSize+int64(size)
	local := t.localSize(int(size))
	rest := int(size) - local
	if local > len(cell) || rest > 0 && local+4 > len(cell) {
		return t.broken(page)
	}
	t.rows = be.AppendUint32(be.AppendUint64(slices.Grow(t.rows, rowPrefix+int(size)), key), uint32(size))
	t.rows = append(t.rows, cell[:local]...)
	for next := cell[local:]; rest > 0; rest -= t.usable - 4 {
		var err error
		if next, err = t.page(be.Uint32(next), maxDepth); err != nil {
			return err
		}
		t.rows = append(t.rows, next[4:][:min(rest, t.usable-4)]...)
	}
	return t.rowRead()
}

// localSize is how much of a record lies in its leaf. The rest follows in a chain of overflow pages.
func (t *tree) localSize(size int) int {
	most := t.usable - 35
	if size <= most {
		return size
	}
	least := (t.usable-12)*32/255 - 23
	if local := least + (size-least)%(t.usable-4); local <= most {
		return local
	}
	return least
}

// cutVarint gives a nil rest if the data ends first.
func cutVarint(data []byte) (value uint64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return value<<8 | uint64(b), data[i+1:]
		} else if value = value<<7 | uint64(b&0x7f); b < 0x80 {
			return value, data[i+1:]
		}
	}
	return 0, nil
}

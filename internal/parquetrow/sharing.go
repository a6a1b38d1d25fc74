package parquetrow

import (
	"slices"
	"sync"
)

// Map keys and geojson_extra are the same in most rows, and a quarter of their
// bytes. A sorter therefore holds such cells once. In a buffered row the cell
// is then empty, and its slot has sharedMark and the cell's number in place of a level.
const (
	sharedMark = 0x80
	// Shorter cells are not worth the search.
	minSharedCell  = 16
	maxSharedBytes = 2 << 20
	// A leaf earns 1 for a shared cell and pays missCost for a new one. Without credit its cells are left alone.
	firstCredit = 4096
	missCost    = 16
)

// SharedCells holds the cells that rows have in common. A cell never changes, so whoever has its number reads it without the lock.
type SharedCells struct {
	shape *Shape
	mu    sync.Mutex
	bytes int
	// byLeaf has nil for a leaf whose cells are never shared.
	byLeaf []*cellTable
}

type cellTable struct {
	cells [sharedMark][]byte
	count int
}

// NewSharedCells leaves the leaves that stay in their rows, so that a buffered row still answers for them.
func NewSharedCells(shape *Shape, stays func(*Leaf) bool) *SharedCells {
	s := &SharedCells{shape: shape, byLeaf: make([]*cellTable, len(shape.Leaves))}
	for _, l := range shape.variable {
		if !stays(l) {
			s.byLeaf[l.Index] = new(cellTable)
		}
	}
	return s
}

func (s *SharedCells) of(l *Leaf) *cellTable {
	if s == nil {
		return nil
	}
	return s.byLeaf[l.Index]
}

func (s *SharedCells) share(table *cellTable, cell []byte) (number byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(table.cells[:table.count], func(known []byte) bool { return string(known) == string(cell) }); i >= 0 {
		return byte(i), true
	}
	if table.count == len(table.cells) || s.bytes+len(cell) > maxSharedBytes {
		return 0, false
	}
	table.cells[table.count] = slices.Clone(cell)
	table.count, s.bytes = table.count+1, s.bytes+len(cell)
	return byte(table.count - 1), true
}

// Sharer takes the shared cells out of rows. It belongs to one goroutine.
type Sharer struct {
	cells    *SharedCells
	headSize int
	leaves   []leafSharer
}

type leafSharer struct {
	slot    int
	table   *cellTable
	numbers map[string]byte
	// last is the cell that was found last, which is tried first.
	last       []byte
	lastNumber byte
	credit     int
}

// NewSharer returns a sharer for one goroutine.
func (s *SharedCells) NewSharer() *Sharer {
	sh := &Sharer{cells: s, headSize: s.shape.headSize}
	for _, l := range s.shape.variable {
		leaf := leafSharer{slot: l.slot, table: s.byLeaf[l.Index]}
		if leaf.table != nil {
			leaf.numbers, leaf.credit = map[string]byte{}, firstCredit
		}
		sh.leaves = append(sh.leaves, leaf)
	}
	return sh
}

// AppendRow appends a row without its shared cells. dst must have room for all of it.
func (s *Sharer) AppendRow(dst []byte, row Row) []byte {
	dst = append(dst, row[:s.headSize]...)
	head := dst[len(dst)-s.headSize:]
	copied, start, removed := s.headSize, s.headSize, 0
	for i := range s.leaves {
		l := &s.leaves[i]
		end := sizeAt(row, l.slot+1)
		if cell := row[start:end]; l.credit > 0 && len(cell) >= minSharedCell && (string(cell) == string(l.last) || s.find(l, cell)) {
			l.credit++
			dst, head[l.slot] = append(dst, row[copied:start]...), sharedMark|l.lastNumber
			copied, removed = end, removed+len(cell)
		}
		le.PutUint32(head[l.slot+1:], uint32(end-removed))
		start = end
	}
	return append(dst, row[copied:]...)
}

// find makes a cell the leaf's last, if it can be shared.
func (s *Sharer) find(l *leafSharer, cell []byte) bool {
	number, ok := l.numbers[string(cell)]
	if !ok {
		l.credit -= missCost
		if number, ok = s.cells.share(l.table, cell); !ok {
			return false
		}
		l.numbers[string(cell)] = number
	}
	l.last, l.lastNumber = l.table.cells[number], number
	return true
}

// levelAndCell reads a variable leaf of a buffered row. table is nil where nothing is shared.
func (l *Leaf) levelAndCell(row Row, table *cellTable) (def byte, cell []byte) {
	if def = row[l.slot]; def >= sharedMark {
		return l.maxDef, table.cells[def-sharedMark]
	}
	return def, l.cell(row)
}

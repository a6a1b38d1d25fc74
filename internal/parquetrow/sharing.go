package parquetrow

import (
	"slices"
	"sync"
)

// Map keys and geojson_extra are the same in most rows, and a quarter of their
// bytes. A sorter therefore holds such cells once. In a buffered row the cell
// is then its number, and its slot has sharedMark in place of a level.
const (
	sharedMark = 0x80
	numberSize = 2
	// Shorter cells are not worth the search.
	minSharedCell  = 16
	maxSharedBytes = 2 << 20
	maxSharedCells = 1024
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
	// cells is made with the first, as most leaves of a wide table share none.
	cells   *[maxSharedCells][]byte
	numbers map[string]uint16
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

func (s *SharedCells) share(table *cellTable, cell []byte) (number uint16, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if number, ok := table.numbers[string(cell)]; ok {
		return number, true
	}
	if len(table.numbers) == maxSharedCells || s.bytes+len(cell) > maxSharedBytes {
		return 0, false
	}
	if table.cells == nil {
		table.cells, table.numbers = new([maxSharedCells][]byte), map[string]uint16{}
	}
	number = uint16(len(table.numbers))
	table.cells[number], table.numbers[string(cell)], s.bytes = slices.Clone(cell), number, s.bytes+len(cell)
	return number, true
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
	numbers map[string]uint16
	// last is the cell that was found last, which is tried first.
	last       []byte
	lastNumber uint16
	credit     int
}

// NewSharer returns a sharer for one goroutine.
func (s *SharedCells) NewSharer() *Sharer {
	sh := &Sharer{cells: s, headSize: s.shape.headSize}
	for _, l := range s.shape.variable {
		leaf := leafSharer{slot: l.slot, table: s.byLeaf[l.Index]}
		if leaf.table != nil {
			leaf.numbers, leaf.credit = map[string]uint16{}, firstCredit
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
			dst, head[l.slot] = le.AppendUint16(append(dst, row[copied:start]...), l.lastNumber), sharedMark
			copied, removed = end, removed+len(cell)-numberSize
		}
		putSize(head, l.slot+1, end-removed)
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
	start, end := l.cellSpan(row)
	if def = row[l.slot]; def == sharedMark {
		return l.maxDef, table.cells[le.Uint16(row[start:start+numberSize:start+numberSize])]
	}
	return def, row[start:end]
}

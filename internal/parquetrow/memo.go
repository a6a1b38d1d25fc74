package parquetrow

// maxMemoBytes bounds the cells that a Memo holds, each with memoOverhead.
const maxMemoBytes, memoOverhead = 256 << 10, 64

// Memo remembers what was worked out from cells of which few differ, such as the keys of a map. It serves one goroutine.
type Memo[T any] struct {
	last  *memoEntry[T]
	known map[string]*memoEntry[T]
	bytes int
}

type memoEntry[T any] struct {
	cell  string
	value T
}

// Of returns the value for a cell. For one that it does not know, that is a zero value for the caller to fill.
func (m *Memo[T]) Of(cell []byte) (value *T, known bool) {
	if m.last != nil && m.last.cell == string(cell) {
		return &m.last.value, true
	}
	if m.last, known = m.known[string(cell)]; !known {
		if m.bytes += len(cell) + memoOverhead; m.known == nil || m.bytes > maxMemoBytes {
			m.known, m.bytes = map[string]*memoEntry[T]{}, 0
		}
		m.last = &memoEntry[T]{cell: string(cell)}
		m.known[m.last.cell] = m.last
	}
	return &m.last.value, known
}

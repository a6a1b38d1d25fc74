package parquetrow

import (
	"bytes"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// KeyOrders settles one order for each set of a map's keys: that of the first row to have them.
// Nearly all rows are then digested as they lie. Only digests that were made with the same KeyOrders compare.
type KeyOrders struct {
	mu sync.Mutex
	// first has the indexes of that row's entries, in the order of their keys.
	first map[keySet][]int32
	keys  int
}

type keySet struct {
	hash uint64
	size int
}

// maxOrderedKeys bounds the memory of KeyOrders. Further sets are settled in sorted order.
const maxOrderedKeys, keySetOverhead = 1 << 18, 16

// settle takes the indexes of a row's entries in the order of their keys, and returns them in the settled order.
func (o *KeyOrders) settle(set keySet, sorted []int32) []int32 {
	o.mu.Lock()
	defer o.mu.Unlock()
	first, known := o.first[set]
	if !known {
		if o.keys >= maxOrderedKeys {
			return sorted
		}
		if o.first == nil {
			o.first = map[keySet][]int32{}
		}
		first, o.first[set], o.keys = sorted, sorted, o.keys+set.size+keySetOverhead
	}
	order := make([]int32, len(sorted))
	for rank, place := range first {
		order[place] = sorted[rank]
	}
	return order
}

// MapDigester is AppendToDigest for a map whose order does not count. It serves one goroutine.
type MapDigester struct {
	Map    *StringMap
	Orders *KeyOrders
	// Respell gives the form that counts of a value that starts as a JSON object or array does.
	Respell func(key, value []byte) []byte

	keys     Memo[digestedKeys]
	entries  []Entry
	arranged []byte
}

type digestedKeys struct {
	keySet
	order   []int32
	settled bool
}

// Append takes a null map for an empty one.
func (d *MapDigester) Append(dst []byte, row Row) []byte {
	cell := d.Map.Key.cell(row)
	keys, known := d.keys.Of(cell)
	if !known {
		*keys = d.digestKeys(cell)
	}
	if keys.size == 0 {
		return dst
	}
	// What counts of the values' cell is its definition levels and all that follows them.
	start, end := d.Map.Value.cellSpan(row)
	levels := sizeAt(row, start)
	values := row[start+4+levels : end]
	if !keys.settled || levels != keys.size || bytes.IndexByte(values, '{') >= 0 || bytes.IndexByte(values, '[') >= 0 {
		values = d.arrange(row, keys.order)
	}
	return appendToDigest(le.AppendUint64(dst, keys.hash), values, 0, len(values))
}

func (d *MapDigester) digestKeys(cell []byte) digestedKeys {
	entries := d.Map.appendKeys(d.entries[:0], cell)
	set, sorted := keySet{size: len(entries)}, make([]int32, len(entries))
	for i := range entries {
		sorted[i], set.hash = int32(i), set.hash+xxh3.Hash(entries[i].Key)
	}
	slices.SortStableFunc(sorted, func(a, b int32) int { return bytes.Compare(entries[a].Key, entries[b].Key) })
	order := d.Orders.settle(set, sorted)
	d.entries = entries
	return digestedKeys{set, order, slices.IsSorted(order)}
}

// arrange returns the definition levels and values that the row would have in another order, and respelled.
func (d *MapDigester) arrange(row Row, order []int32) []byte {
	d.entries, d.arranged = d.Map.Append(d.entries[:0], row), d.arranged[:0]
	fill(extend(&d.arranged, len(order)), d.Map.Value.maxDef)
	for place, i := range order {
		switch entry := &d.entries[i]; {
		case entry.Null:
			d.arranged[place]--
		case len(entry.Value) > 0 && (entry.Value[0] == '{' || entry.Value[0] == '['):
			d.arranged = AppendByteArray(d.arranged, d.Respell(entry.Key, entry.Value))
		default:
			d.arranged = AppendByteArray(d.arranged, entry.Value)
		}
	}
	return d.arranged
}

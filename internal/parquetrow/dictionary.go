package parquetrow

import (
	"bytes"
	"math/bits"

	"github.com/apache/arrow-go/v18/parquet"
)

// A dictionary serves only columns with a handful of values, such as map keys,
// dates and SRIDs, which readers then scan and filter faster. Anything richer
// compresses as well without one.
const (
	maxDictionaryValues = 256
	maxDictionaryBytes  = 16 << 10
)

// dictionary holds the distinct values of a column chunk.
type dictionary struct {
	// page is the values in PLAIN encoding, and values points at each.
	page   []byte
	values []string
	index  map[string]byte
	// next guesses which value follows each, as keys and constants repeat in the same order.
	next [maxDictionaryValues]byte
	// full is set once a page did not fit. That page and the later ones are PLAIN.
	full bool
}

func (d *dictionary) reset() {
	d.page, d.values, d.full = d.page[:0], d.values[:0], false
	clear(d.index)
	clear(d.next[:])
}

// encode appends the index of each PLAIN value, or returns false.
func (d *dictionary) encode(indexes []byte, leaf *Leaf, plain []byte) ([]byte, bool) {
	if d.full || len(plain) == 0 || leaf.physical.kind == parquet.Types.Boolean {
		return indexes, false
	}
	known, knownBytes := len(d.values), len(d.page)
	// A cycle runs from one place of the page's first value to the next.
	first, cycleBytes, cycleIndexes := len(indexes), 0, len(indexes)
	for previous, at := byte(0), 0; at < len(plain); {
		i, rest := d.next[previous], plain[at:]
		// A PLAIN value has a fixed width or starts with its length, so a matching prefix is the whole value.
		if int(i) >= len(d.values) || len(rest) < len(d.values[i]) || string(rest[:len(d.values[i])]) != d.values[i] {
			_, after := leaf.nextValue(rest)
			var ok bool
			if i, ok = d.find(rest[:len(rest)-len(after)]); !ok {
				d.values, d.page, d.full = d.values[:known], d.page[:knownBytes], true
				return indexes, false
			}
			d.next[previous] = i
		}
		if at > cycleBytes && i == indexes[first] {
			// Where the same bytes come again, so do their indexes: once, then twice, then four times.
			for bytes.HasPrefix(plain[at:], plain[cycleBytes:at]) {
				indexes, at = append(indexes, indexes[cycleIndexes:]...), 2*at-cycleBytes
			}
			cycleBytes, cycleIndexes = at, len(indexes)
			continue
		}
		indexes, at, previous = append(indexes, i), at+len(d.values[i]), i
	}
	// Values that hardly repeat gain nothing.
	if known == 0 && 4*len(d.values) > len(indexes) {
		d.values, d.page, d.full = d.values[:0], d.page[:0], true
	}
	return indexes, !d.full
}

func (d *dictionary) find(value []byte) (byte, bool) {
	if len(value) > maxDictionaryBytes {
		return 0, false
	}
	if i, ok := d.index[string(value)]; ok {
		return i, true
	}
	if len(d.values) == maxDictionaryValues || len(d.page)+len(value) > maxDictionaryBytes {
		return 0, false
	}
	if d.index == nil {
		d.index = map[string]byte{}
	}
	i := byte(len(d.values))
	d.values, d.page = append(d.values, string(value)), append(d.page, value...)
	d.index[d.values[i]] = i
	return i, true
}

// appendIndexes writes the values of a dictionary-encoded page.
func (d *dictionary) appendIndexes(dst, indexes []byte) []byte {
	width := max(bits.Len(uint(len(d.values)-1)), 1)
	return appendRun(append(dst, byte(width)), indexes, width)
}

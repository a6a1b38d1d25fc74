package sortkeys

import (
	"math/bits"

	"github.com/geoberg/geoberg/internal/parallel"
)

// Keyed is a row with its key.
type Keyed struct {
	Key Key
	Row int32
}

// parallelRows is the least work worth sharing among cores.
const parallelRows = 32 << 10

// Sort orders rows by key, on all cores, and keeps ties in their order.
func Sort(rows []Keyed) { radixSort(rows, make([]Keyed, len(rows))) }

// radixSort distributes on the highest eight bits in which the keys differ.
func radixSort(rows, scratch []Keyed) {
	if len(rows) <= 32 {
		for i := 1; i < len(rows); i++ {
			row, j := rows[i], i
			for ; j > 0 && row.Key.Compare(rows[j-1].Key) < 0; j-- {
				rows[j] = rows[j-1]
			}
			rows[j] = row
		}
		return
	}
	var differing Key
	for i := range rows {
		differing.Hi |= rows[i].Key.Hi ^ rows[0].Key.Hi
		differing.Lo |= rows[i].Key.Lo ^ rows[0].Key.Lo
	}
	if differing == (Key{}) {
		return
	}
	word := func(k Key) uint64 {
		if differing.Hi != 0 {
			return k.Hi
		}
		return k.Lo
	}
	shift := max(bits.Len64(word(differing))-8, 0)
	var ends [256]int32
	for i := range rows {
		ends[byte(word(rows[i].Key)>>shift)]++
	}
	var start int32
	for digit, count := range ends {
		ends[digit], start = start, start+count
	}
	for _, row := range rows {
		digit := byte(word(row.Key) >> shift)
		scratch[ends[digit]] = row
		ends[digit]++
	}
	copy(rows, scratch)
	if len(rows) >= parallelRows {
		bounds := append([]int32{0}, ends[:]...)
		parallel.For(len(ends), func(d int) { radixSort(rows[bounds[d]:bounds[d+1]], scratch[bounds[d]:bounds[d+1]]) })
		return
	}
	start = 0
	for _, end := range ends {
		if end-start > 1 {
			radixSort(rows[start:end], scratch[start:end])
		}
		start = end
	}
}

package parquetrow

import (
	"math"
	"math/bits"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/geoberg/geoberg/internal/scratch"
)

// bloomBlock is a block of Parquet's split-block filter. A value sets one bit in each word.
type bloomBlock [8]uint32

const bloomBlockBytes = 32

// bloomSalts are the format's.
var bloomSalts = bloomBlock{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// bloomBuilder gathers a chunk's hashes, so that its filter is sized for the values that it turns
// out to have. arrow-go's builders fix the size beforehand, which suits only large row groups.
type bloomBuilder struct {
	hashes []uint64
	blocks []bloomBlock
	// stored is the finished filter with its header.
	stored []byte
}

func (b *bloomBuilder) reset() { b.hashes, b.stored = b.hashes[:0], b.stored[:0] }

// add takes PLAIN values.
func (b *bloomBuilder) add(leaf *Leaf, values []byte) {
	for len(values) > 0 {
		var value []byte
		value, values = leaf.nextValue(values)
		b.hashes = append(b.hashes, BloomHash(value))
	}
}

// finish makes the smallest filter that meets the settings. Arrow reads only sizes that are a power of two.
func (b *bloomBuilder) finish(s BloomSettings) {
	values := float64(min(int64(len(b.hashes)), s.NDV))
	// The usual formula assumes that blocks fill evenly. As they do not, this starts from twice its size.
	enough := 2 * values / -math.Log1p(-math.Pow(s.FPP, 1.0/8)) / bloomBlockBytes
	most := 1 << (bits.Len64(uint64(max(s.MaxBytes/bloomBlockBytes, 1))) - 1)
	b.blocks = scratch.Resize(b.blocks, min(1<<bits.Len64(uint64(min(enough, float64(most)))), most))
	clear(b.blocks)
	for _, hash := range b.hashes {
		block := &b.blocks[hash>>32*uint64(len(b.blocks))>>32]
		for i, salt := range bloomSalts {
			block[i] |= 1 << (uint32(hash) * salt >> 27)
		}
	}
	for len(b.blocks) > 1 && b.fppIfHalved() <= s.FPP {
		b.halve()
	}

	// The header has the size, and then three unions that each have one choice: blocks, xxHash and no compression.
	const nextStruct = 1<<4 | thrift.COMPACT_STRUCT
	b.stored = appendThriftInts(b.stored[:0], len(b.blocks)*bloomBlockBytes)
	for range 3 {
		b.stored = append(b.stored, nextStruct, nextStruct, thrift.STOP, thrift.STOP)
	}
	b.stored = append(b.stored, thrift.STOP)
	for i := range b.blocks {
		for _, word := range &b.blocks[i] {
			b.stored = le.AppendUint32(b.stored, word)
		}
	}
}

// halve merges neighbouring blocks, which gives the filter that half as many would have made.
func (b *bloomBuilder) halve() {
	for i := range len(b.blocks) / 2 {
		for w := range b.blocks[i] {
			b.blocks[i][w] = b.blocks[2*i][w] | b.blocks[2*i+1][w]
		}
	}
	b.blocks = b.blocks[:len(b.blocks)/2]
}

// fppIfHalved is exact: an absent value passes if all of its eight bits happen to be set.
func (b *bloomBuilder) fppIfHalved() float64 {
	var sum float64
	for i := 0; i < len(b.blocks); i += 2 {
		passing := int64(1)
		for w, word := range &b.blocks[i] {
			passing *= int64(bits.OnesCount32(word | b.blocks[i+1][w]))
		}
		sum += float64(passing)
	}
	return sum / math.Pow(32, 8) / float64(len(b.blocks)/2)
}

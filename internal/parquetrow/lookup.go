package parquetrow

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// maxProbes bounds the values of a Lookup. For more, nearly every filter lets one through.
const maxProbes = 2048

// Lookup is the values of a column that a scan is for. It reads no row group whose Bloom filter has none of them.
type Lookup struct {
	leaf   *Leaf
	hashes []uint64
}

// NewLookup returns a lookup of no values.
func NewLookup(leaf *Leaf) *Lookup { return &Lookup{leaf: leaf} }

// BloomHash is the hash of a value in a Bloom filter.
func BloomHash(value []byte) uint64 { return xxhash.Sum64(value) }

// Add takes a value's BloomHash. A nil lookup rules nothing out, and needs none.
func (l *Lookup) Add(hash uint64) {
	if l != nil && len(l.hashes) <= maxProbes {
		l.hashes = append(l.hashes, hash)
	}
}

// RulesOut reports whether a row group has none of the values. It trusts only a filter with a checksum, as a flipped bit in one would hide a row.
func (l *Lookup) RulesOut(p *File, group int) (bool, error) {
	if l == nil || len(l.hashes) > maxProbes {
		return false, nil
	}
	source := p.sources[l.leaf.Index]
	if source.missing || source.convert != nil {
		return false, nil
	}
	filter, err := (&prefetched{File: p}).bloomFilter(group, source.column)
	// The header is shorter than a block.
	blocks := filter[len(filter)%bloomBlockBytes:]
	if err != nil || len(blocks) == 0 {
		return false, p.source.Blame(err)
	}
	for _, hash := range l.hashes {
		block, missing := blocks[hash>>32*uint64(len(blocks)/bloomBlockBytes)>>32*bloomBlockBytes:], uint32(0)
		for i, salt := range bloomSalts {
			missing |= 1 << (uint32(hash) * salt >> 27) &^ le.Uint32(block[4*i:])
		}
		if missing == 0 {
			return false, nil
		}
	}
	return true, nil
}

// bloomFilter returns a chunk's filter with its header, once it matches its checksum. A file without a seal has none to trust.
func (v *prefetched) bloomFilter(group, column int) ([]byte, error) {
	meta := v.meta.RowGroups[group].Columns[column].MetaData
	if v.seal == nil || meta.BloomFilterOffset == nil {
		return nil, nil
	}
	at := byteRange{*meta.BloomFilterOffset, *meta.BloomFilterOffset + int64(meta.GetBloomFilterLength())}
	filter, sums := v.held(at), v.seal.chunk(group, column)
	if filter == nil {
		filter = make([]byte, at.to-at.from)
		if err := v.readFull(filter, at.from); err != nil {
			return nil, err
		}
	}
	if !sums.bloom.matchNext(filter) {
		return nil, fmt.Errorf("the Bloom filter at byte %d %w", at.from, errChecksum)
	}
	return filter, nil
}

package source

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/parallel"
)

// Hash identifies a text. Ledgers hold these, so the way that it is computed must never change.
type Hash [16]byte

const hashBlock = 256 << 10

// HashOf is the XXH3-128 of the length and of each block's XXH3-128, so that all cores can share the work.
func HashOf(ctx context.Context, text *io.SectionReader) (Hash, error) {
	count := int((text.Size() + hashBlock - 1) / hashBlock)
	digests := make([]byte, count*len(Hash{}))
	err := parallel.Each(ctx, count, parallel.Workers(), func(_ context.Context, _, i int) error {
		block := blocks.Get().(*[hashBlock]byte)
		defer blocks.Put(block)
		offset := int64(i) * hashBlock
		part := block[:min(hashBlock, text.Size()-offset)]
		if n, err := text.ReadAt(part, offset); n < len(part) {
			return err
		}
		digest := xxh3.Hash128(part).Bytes()
		copy(digests[i*len(digest):], digest[:])
		return nil
	})
	return xxh3.Hash128(binary.BigEndian.AppendUint64(digests, uint64(text.Size()))).Bytes(), err
}

func (s *Set) hashOf(ctx context.Context, text *io.SectionReader) (Hash, error) {
	if s.Unhashed {
		return Hash{}, nil
	}
	return HashOf(ctx, text)
}

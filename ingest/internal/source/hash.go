package source

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/parallel"
)

// Hash identifies a text. Ledgers hold these, so the way that it is computed must never change.
type Hash [16]byte

const hashBlock = 256 << 10

// HashOf is the XXH3-128 of the length and of each block's XXH3-128, so that all cores can share the work.
func HashOf(ctx context.Context, text *io.SectionReader) (Hash, error) {
	return newHasher(text).sum(ctx)
}

// hasher hashes the blocks that pass through its ReadAt, which saves reading them again.
type hasher struct {
	feature.Whole
	digests []byte
	// taken marks the blocks that some goroutine hashes or has hashed.
	taken []atomic.Bool
}

func newHasher(text *io.SectionReader) *hasher {
	count := int((text.Size() + hashBlock - 1) / hashBlock)
	return &hasher{feature.Whole{SectionReader: text}, make([]byte, count*len(Hash{})), make([]atomic.Bool, count)}
}

func (h *hasher) ReadAt(p []byte, offset int64) (int, error) {
	n, err := h.Whole.ReadAt(p, offset)
	for i := (offset + hashBlock - 1) / hashBlock; i < int64(len(h.taken)); i++ {
		from, to := i*hashBlock-offset, min((i+1)*hashBlock, h.Size())-offset
		if to > int64(n) {
			break
		}
		if !h.taken[i].Swap(true) {
			digest := xxh3.Hash128(p[from:to]).Bytes()
			copy(h.digests[int(i)*len(digest):], digest[:])
		}
	}
	return n, err
}

// sum reads the blocks that have not passed. No other read may be in progress.
func (h *hasher) sum(ctx context.Context) (Hash, error) {
	err := parallel.Each(ctx, len(h.taken), parallel.Workers(), func(_ context.Context, _, i int) error {
		if h.taken[i].Load() {
			return nil
		}
		block := blocks.Get().(*[hashBlock]byte)
		defer blocks.Put(block)
		offset := int64(i) * hashBlock
		part := block[:min(hashBlock, h.Size()-offset)]
		if n, err := h.ReadAt(part, offset); n < len(part) {
			return err
		}
		return nil
	})
	return xxh3.Hash128(binary.BigEndian.AppendUint64(slices.Clip(h.digests), uint64(h.Size()))).Bytes(), err
}

// hashedLater is a plain text whose hash is taken as it is scanned.
type hashedLater struct {
	*hasher
	// ctx lasts until the file is closed, as that of a stream does.
	ctx context.Context
}

func (h hashedLater) await() (*io.SectionReader, Hash, error) {
	hash, err := h.sum(h.ctx)
	return h.SectionReader, hash, explainEOF(err)
}

func (hashedLater) close() {}

func (s *Set) hashOf(ctx context.Context, text *io.SectionReader) (Hash, error) {
	if s.Unhashed {
		return Hash{}, nil
	}
	return HashOf(ctx, text)
}

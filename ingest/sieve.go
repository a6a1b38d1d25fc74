package ingest

import (
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// sieve stands before a rowMaker for a text that the ledger knows. It leaves out the
// features that came with an earlier text, and notes what a comparison with the table needs.
type sieve struct {
	*rowMaker
	left int64
}

// chunkOf returns a worker's chunk for a pass.
func (b *batch) chunkOf(worker int, p *pass) feature.Chunk {
	if b.makers[worker] == nil {
		b.makers[worker] = newRowMaker(b)
	}
	m := b.makers[worker].start(p)
	if p.from == 0 && !p.resent && p.clues == nil {
		return m
	}
	return &sieve{rowMaker: m}
}

// Add takes a feature that the earlier text cut off for a new one.
func (s *sieve) Add(f *feature.Feature) {
	if f.Offset+f.Size <= s.pass.from {
		s.left++
		return
	}
	s.rowMaker.Add(f)
}

// Accept adds the chunk's findings to its pass.
func (s *sieve) Accept(before, end int64) error {
	p := s.pass
	p.loadedBefore += s.left
	for i := range s.made {
		if p.clues != nil {
			p.clues.add(s.row(i))
		} else if p.resent {
			p.digests = append(p.digests, parquetrow.Digest(s.row(i), s.target.stated))
		}
	}
	if p.clues != nil {
		return nil
	}
	return s.rowMaker.Accept(before+s.left, end)
}

// Deliver keeps the rows that only give clues from the writer.
func (s *sieve) Deliver() error {
	if s.pass.clues != nil {
		return nil
	}
	return s.rowMaker.Deliver()
}

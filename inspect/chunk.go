package inspect

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/pairing"
)

// chunk is one worker's feature.Chunk. It shares nothing until it is accepted.
type chunk struct {
	survey *Survey
	input  *pairing.Input
	// number counts those started.
	number int

	scan   *scan
	source string
	shapes
	id slot
	// slots are those of the keys that the chunk has.
	slots []*slot
}

// slot is what a worker has seen of a key in its current chunk. It hangs on the feature.Key, so that no value needs a look-up.
type slot struct {
	column
	chunk  int
	hashes []xxh3.Uint128
	// noIDIn is the last scan in which the key is known to identify nothing, so that its values need no hashing.
	noIDIn *scan
}

func (s *Survey) chunkOf(worker int, into *scan, source string) *chunk {
	if s.chunks[worker] == nil {
		s.chunks[worker] = &chunk{survey: s, input: s.ids.NewInput()}
	}
	c := s.chunks[worker]
	c.number++
	c.scan, c.source, c.shapes, c.slots = into, source, shapes{systems: c.systems[:0]}, c.slots[:0]
	c.id = slot{hashes: c.id.hashes[:0]}
	return c
}

// Add sums a feature up. The properties of an unusable one count, since it may be mended.
func (c *chunk) Add(f *feature.Feature) {
	before := c.features
	c.addShape(f)
	if f.Garbled {
		return
	}
	if f.ID.Kind != feature.Absent {
		c.id.addID(&f.ID)
	}
	for i := range f.Properties {
		p := &f.Properties[i]
		s, _ := p.Key.Memo.(*slot)
		if s == nil || s.chunk != c.number {
			s = c.startSlot(p.Key, s, place{c.source, f.Offset, i})
		}
		if p.Kind == feature.Null {
			continue
		}
		s.fit.Add(&p.Value, &c.survey.notation)
		s.examples.Add(p.Text)
		if s.identifying == before && s.noIDIn != c.scan && mayIdentify(&p.Value) {
			s.addID(&p.Value)
		}
	}
}

func (c *chunk) addShape(f *feature.Feature) {
	if c.features++; f.Problem != "" {
		if c.unusable++; c.unusable == 1 {
			c.problem, c.problemAt = f.Problem, place{source: c.source, offset: c.features}
		}
		return
	}
	typ := geometry.Type(binary.LittleEndian.Uint32(f.WKB[1:]))
	c.types[typ/1000][typ.Kind()]++
	if system := c.systemOf(f.SRID); system != nil {
		if system.count++; !f.Box.IsEmpty() && !system.box.Contains(f.Box) {
			system.box = system.box.Union(f.Box)
		}
	}
}

func (c *chunk) startSlot(key *feature.Key, s *slot, first place) *slot {
	if s == nil {
		// The seed 0 is that of the features' own ids.
		s = &slot{name: string(key.Name), seed: xxh3.Hash(key.Name) | 1}
		key.Memo = s
	}
	s.column = column{name: s.name, seed: s.seed, first: first, examples: s.examples[:0]}
	s.chunk, s.hashes, c.slots = c.number, s.hashes[:0], append(c.slots, s)
	return s
}

// mayIdentify leaves out measurements, which are often distinct by chance.
func mayIdentify(v *feature.Value) bool {
	if v.Kind == feature.String {
		return len(v.Text) > 0
	}
	_, fraction, _ := bytes.Cut(v.Text, []byte("."))
	return v.CanIdentify() && len(bytes.TrimRight(fraction, "0")) == 0
}

// addID hashes a value as ingest spells it in an id, where 17.0 is 17.
func (s *slot) addID(v *feature.Value) {
	text := v.Text
	var buffer [48]byte
	if v.Kind != feature.String {
		if spelled, ok := feature.AppendNumberID(buffer[:0], text); ok {
			text = spelled
		}
	}
	s.identifying, s.hashes = s.identifying+1, append(s.hashes, xxh3.Hash128Seed(text, s.seed))
}

// Accept adds the chunk to its scan.
func (c *chunk) Accept(before, _ int64) error {
	s := c.survey
	s.mu.Lock()
	defer s.mu.Unlock()
	c.problemAt.offset += before
	c.scan.shapes.merge(&c.shapes)
	c.scan.id.merge(&c.id.column)
	for _, slot := range c.slots {
		sum := c.scan.addColumn(&slot.column)
		if sum != nil && sum.identifying == c.scan.features && !sum.repeats {
			sum.repeats = slot.repeatsEarly(sum.identifying)
		}
		if sum == nil || sum.identifying < c.scan.features || sum.repeats {
			slot.noIDIn, slot.hashes = c.scan, nil
		}
	}
	s.read += c.features
	s.env.ReportRows("inspect", s.read, 0)
	return nil
}

// repeatsEarly rules most keys out at the start of a scan, so that few need all their values compared.
func (s *slot) repeatsEarly(seen int64) bool {
	const early = 4096
	if seen-s.identifying > early {
		return false
	}
	halves := make([]uint64, min(len(s.hashes), early))
	for i := range halves {
		halves[i] = s.hashes[i].Lo
	}
	slices.Sort(halves)
	return len(slices.Compact(halves)) < len(halves)
}

// Deliver sets the hashes of possible ids aside.
func (c *chunk) Deliver() error {
	for _, s := range append(c.slots, &c.id) {
		for _, hash := range s.hashes {
			if err := c.input.Add(pairing.NewRecord(hash, s.seed, c.scan.number, 0)); err != nil {
				return err
			}
		}
	}
	return nil
}

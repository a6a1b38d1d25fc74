package ledger

import (
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
)

// Marks let a text be recognised at the start of a longer one, without the text at hand.
type Marks struct {
	// Size is 0 if unknown. Then only the hash can be matched.
	Size int64
	// Lead is the checksum of the text up to its last step, and Tail that of its last bytes.
	Lead uint32
	Tail int64
}

// Steps are offsets, eight to each doubling, from firstStep to lastStep.
const (
	firstStep = 16
	lastStep  = 64 << 10
	tailSize  = 256
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Text is what the ledger needs to know of a source.
type Text struct {
	// Hashes has the text's own hash first, then any other under which it may have been loaded.
	Hashes []Hash
	Marks
	// Leads has the checksum up to each step. One is the Lead of any text that this one starts with.
	Leads []uint32
	// reader is nil in another process than the one that measured the text.
	reader io.ReaderAt
}

// Known returns a text that is known by its hash alone.
func Known(hash Hash) Text {
	return Text{Hashes: []Hash{hash}, Lead: leadOf(hash)}
}

// Also adds another form, which may be zero, in which the text may have been loaded.
func (t *Text) Also(other Text) {
	if other.Hashes != nil {
		t.Hashes, t.Leads = append(t.Hashes, other.Hashes...), append(t.Leads, other.Lead)
	}
}

// leadOf is the Lead of a text whose start is unknown.
func leadOf(hash Hash) uint32 { return le.Uint32(hash[:]) }

// Measure reads the two ends of a text.
func Measure(text *io.SectionReader, hash Hash) (t Text, err error) {
	t = Known(hash)
	start := make([]byte, min(text.Size(), lastStep))
	if n, err := text.ReadAt(start, 0); n < len(start) {
		return t, err
	}
	var sum uint32
	for from, step := 0, firstStep; step <= len(start); from, step = step, step+1<<(bits.Len(uint(step))-4) {
		sum = crc32.Update(sum, castagnoli, start[from:step])
		t.Lead, t.Leads = sum, append(t.Leads, sum)
	}
	t.Size, t.reader = text.Size(), text
	t.Tail, err = t.tailAt(t.Size)
	return t, err
}

// tailAt returns the Tail that the text would have if it ended at an offset.
func (t Text) tailAt(end int64) (int64, error) {
	if t.reader == nil {
		return 0, io.EOF
	}
	tail := make([]byte, min(end, tailSize))
	if n, err := t.reader.ReadAt(tail, end-int64(len(tail))); n < len(tail) {
		return 0, err
	}
	return int64(int32(crc32.Checksum(tail, castagnoli))), nil
}

// finder matches many entries against a few texts.
type finder struct {
	texts []Text
	leads map[uint32]bool
	// filter spares most leads the map.
	filter [1 << 10]uint64
}

func newFinder(texts []Text) *finder {
	f := &finder{texts: texts, leads: map[uint32]bool{}}
	note := func(lead uint32) {
		f.leads[lead] = true
		f.filter[lead>>22] |= 1 << (lead % 64)
	}
	for _, t := range texts {
		for _, hash := range t.Hashes {
			note(leadOf(hash))
		}
		for _, lead := range t.Leads {
			note(lead)
		}
	}
	return f
}

func (f *finder) wants(lead uint32) bool {
	return f.filter[lead>>22]&(1<<(lead%64)) != 0 && f.leads[lead]
}

// find returns, for each text, the entries of the same text and of shorter ones that it may start with.
func (f *finder) find(entries []Entry) [][]*Entry {
	byHash, byMarks, sizes := map[Hash][]*Entry{}, map[Marks][]*Entry{}, map[uint32]map[int64][]*Entry{}
	for i := range entries {
		if e := &entries[i]; f.wants(e.Lead) {
			if sizes[e.Lead] == nil {
				sizes[e.Lead] = map[int64][]*Entry{}
			}
			byHash[e.Hash], byMarks[e.Marks] = append(byHash[e.Hash], e), append(byMarks[e.Marks], e)
			sizes[e.Lead][e.Size] = append(sizes[e.Lead][e.Size], e)
		}
	}
	found := make([][]*Entry, len(f.texts))
	for i, t := range f.texts {
		for _, hash := range t.Hashes {
			found[i] = append(found[i], byHash[hash]...)
		}
		for _, lead := range t.Leads {
			for size, alike := range sizes[lead] {
				if size == 0 || size >= t.Size {
					continue
				}
				if tail, err := t.tailAt(size); err == nil {
					alike = byMarks[Marks{size, lead, tail}]
				}
				found[i] = append(found[i], alike...)
			}
		}
	}
	return found
}

// Match is Ledger.Find among entries that are not in a ledger yet.
func Match(texts []Text, entries []Entry) [][]*Entry { return newFinder(texts).find(entries) }

// Is reports whether an entry is of this very text.
func (t Text) Is(e *Entry) bool { return slices.Contains(t.Hashes, e.Hash) }

package expiry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"os"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/scratch"
)

// member is a file in a pathSet.
type member struct {
	key string
	job.TableFile
	// manifest names the file, where that matters.
	manifest string
}

// pathSet holds files by key, on disk once they are many. Memory has only their digests and places.
// It is exact: a digest that matches is followed to its key.
type pathSet struct {
	*spill
	// places has the offset of each member, under the first free digest from its key's own upward.
	places map[uint64]int64
	// pathBytes is the length of all paths.
	pathBytes int64
	// The members are the written bytes of file, and then tail.
	file    *os.File
	written int64
	tail    []byte
	buffer  []byte
	// diskless is set once a write has failed: expiry has to work on a full disk.
	diskless bool
}

// spill is what the sets of one survey share.
type spill struct {
	dir    string
	digest func(key string) uint64
	sets   []*pathSet
	// err is a failure to read a set back. After one no answer of a set holds, so check it before acting on them.
	err error
}

// maxTail is what a set keeps in memory.
const maxTail = 1 << 20

func newSpill(dir string) *spill {
	seed := maphash.MakeSeed()
	return &spill{dir: dir, digest: func(key string) uint64 { return maphash.String(seed, key) }}
}

func (s *spill) newSet() *pathSet {
	set := &pathSet{spill: s, places: map[uint64]int64{}}
	s.sets = append(s.sets, set)
	return set
}

// memory is what the sets take.
func (s *spill) memory() (bytes int64) {
	const placeSize = 36
	for _, set := range s.sets {
		bytes += int64(len(set.places)*placeSize + cap(set.tail))
	}
	return bytes
}

func (s *spill) close() {
	for _, set := range s.sets {
		if set.file != nil {
			_ = set.file.Close() // It has no name, and nothing more is read from it.
		}
	}
}

func (s *pathSet) len() int { return len(s.places) }

// find returns the member of a key, or else the digest that is free for it.
func (s *pathSet) find(key string) (record []byte, digest uint64) {
	for digest = s.digest(key); ; digest++ {
		place, taken := s.places[digest]
		if !taken {
			return nil, digest
		}
		if record = s.read(place); record != nil {
			if stored, _ := cutText(record); string(stored) == key {
				return record, digest
			}
		}
	}
}

func (s *pathSet) has(key string) bool {
	record, _ := s.find(key)
	return record != nil
}

func (s *pathSet) get(key string) (m member, found bool) {
	if record, _ := s.find(key); record != nil {
		return decodeMember(record), true
	}
	return m, false
}

// add keeps the first member of each key.
func (s *pathSet) add(m member) (isNew bool) {
	record, digest := s.find(m.key)
	if record != nil {
		return false
	}
	start := len(s.tail)
	s.places[digest], s.pathBytes = s.written+int64(start), s.pathBytes+int64(len(m.Path))
	s.tail = binary.LittleEndian.AppendUint32(s.tail, 0)
	for _, text := range []string{m.key, m.Path, string(m.Kind), m.manifest} {
		s.tail = append(binary.AppendUvarint(s.tail, uint64(len(text))), text...)
	}
	s.tail = binary.AppendVarint(s.tail, m.Size)
	binary.LittleEndian.PutUint32(s.tail[start:], uint32(len(s.tail)-start-lengthSize))
	if len(s.tail) > maxTail && !s.diskless {
		s.diskless = s.flush() != nil
	}
	return true
}

func (s *pathSet) flush() (err error) {
	if s.file == nil {
		if s.file, err = scratch.TempFile(s.dir, "paths"); err != nil {
			return err
		}
	}
	if _, err = s.file.WriteAt(s.tail, s.written); err == nil {
		s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	}
	return err
}

// lengthSize is that of the number which starts a record. Most records are shorter than usualRecord.
const lengthSize, usualRecord = 4, 1024

// read returns the record at a place, which is valid until the next call, or nil after an error.
func (s *pathSet) read(place int64) []byte {
	if place >= s.written {
		data := s.tail[place-s.written:]
		return data[lengthSize:][:binary.LittleEndian.Uint32(data)]
	}
	for size := min(usualRecord, s.written-place); ; {
		if int64(len(s.buffer)) < size {
			s.buffer = make([]byte, size)
		}
		if _, err := s.file.ReadAt(s.buffer[:size], place); err != nil {
			s.err = fmt.Errorf("read paths back from the spill folder: %w", err)
			return nil
		}
		end := lengthSize + int64(binary.LittleEndian.Uint32(s.buffer))
		if end <= size {
			return s.buffer[lengthSize:end]
		} else if size = end; size > s.written-place {
			s.err = errors.New("the paths in the spill folder are garbled")
			return nil
		}
	}
}

// all yields the members in the order in which they were added.
func (s *pathSet) all() iter.Seq[member] {
	return func(yield func(member) bool) {
		for place := int64(0); place < s.written+int64(len(s.tail)); {
			record := s.read(place)
			if place += lengthSize + int64(len(record)); record == nil || !yield(decodeMember(record)) {
				return
			}
		}
	}
}

func cutText(record []byte) (text, rest []byte) {
	size, width := binary.Uvarint(record)
	return record[width:][:size], record[width:][size:]
}

func decodeMember(record []byte) (m member) {
	for _, field := range []*string{&m.key, &m.Path, (*string)(&m.Kind), &m.manifest} {
		var text []byte
		text, record = cutText(record)
		*field = string(text)
	}
	m.Size, _ = binary.Varint(record)
	return m
}

package parquetrow

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

// Levels and dictionary indexes are stored in Parquet's RLE hybrid: runs that
// either repeat one value, or pack groups of eight values, lowest bit first.

// appendRun writes values as a single run, and leaves finer patterns to the compressor.
func appendRun(dst, values []byte, width int) []byte {
	if count(values, values[0]) == len(values) {
		return append(binary.AppendUvarint(dst, uint64(len(values))<<1), values[0])
	}
	return appendPacked(binary.AppendUvarint(dst, uint64(len(values)+7)/8<<1|1), values, width)
}

func appendLevels(dst, levels []byte, maxLevel byte) []byte {
	if maxLevel == 0 {
		return dst
	}
	start := len(dst)
	dst = appendRun(le.AppendUint32(dst, 0), levels, bits.Len8(maxLevel))
	le.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func appendPacked(dst, values []byte, width int) []byte {
	for ; len(values) > 0; values = values[min(len(values), 8):] {
		// Neighbours close up in three steps: bytes, then pairs, then fours.
		word := wordAt(values)
		word = word&0x00ff00ff00ff00ff | word>>8&0x00ff00ff00ff00ff<<(width&63)
		word = word&0x0000ffff0000ffff | word>>16&0x0000ffff0000ffff<<(2*width&63)
		word = word&0x00000000ffffffff | word>>32<<(4*width&63)
		dst = le.AppendUint64(dst, word)[:len(dst)+width]
	}
	return dst
}

// wordAt reads up to eight bytes.
func wordAt(data []byte) uint64 {
	if len(data) < 8 {
		var padded [8]byte
		copy(padded[:], data)
		data = padded[:]
	}
	return le.Uint64(data)
}

// runReader reads values of up to 32 bits.
type runReader struct {
	rest  []byte
	width int
	// left counts the values of the current run. They are all value, unless packed holds them, from bit on.
	left   int
	value  uint32
	packed []byte
	bit    int
}

var errShortRuns = errors.New("a page has fewer levels or indexes than it states")

func (r *runReader) nextRun() error {
	header, n := binary.Uvarint(r.rest)
	if n <= 0 || header > math.MaxUint32 || r.width > 32 {
		return errShortRuns
	}
	r.rest, r.left, r.packed, r.value = r.rest[n:], int(header>>1), nil, 0
	switch size := (r.width + 7) / 8; {
	case header&1 == 0 && size <= len(r.rest):
		r.value, r.rest = uint32(wordAt(r.rest[:size])), r.rest[size:]
	case header&1 == 0:
		return errShortRuns
	case r.width == 0:
		r.left *= 8
	default:
		// Some writers leave out the padding of the last group.
		size = min(r.left*r.width, len(r.rest))
		r.left, r.packed, r.bit, r.rest = size*8/r.width, r.rest[:size], 0, r.rest[size:]
	}
	return nil
}

// readRuns fills out, and fails at a value that is not below limit.
func readRuns[T byte | uint32](r *runReader, out []T, limit int) error {
	for len(out) > 0 {
		if r.left == 0 {
			if err := r.nextRun(); err != nil {
				return err
			}
			continue
		}
		n, highest := min(len(out), r.left), uint64(r.value)
		if r.packed == nil {
			fill(out[:n], T(r.value))
		} else {
			// A word holds this many values, wherever in a byte the first one starts.
			n = min(n, 57/r.width)
			word, mask := wordAt(r.packed[r.bit/8:])>>(r.bit%8), uint64(1)<<(r.width&63)-1
			for i := range out[:n] {
				out[i], highest, word = T(word&mask), max(highest, word&mask), word>>(r.width&63)
			}
			r.bit += n * r.width
		}
		if highest >= uint64(limit) {
			return errors.New("a level or a dictionary index is out of range")
		}
		out, r.left = out[n:], r.left-n
	}
	return nil
}

package parquetrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// A seal has the checksums of all that Parquet's page CRCs leave out: page headers,
// Bloom filters and the footer. It lies just before the footer, and nothing points
// to it. Other readers therefore never meet it, and a tool that rewrites the file
// and keeps its footer's keys leaves it behind.
//
//	for each column chunk: the count of its pages (varint), each header's CRC, its Bloom filter's CRC
//	the length of that table, the length of the footer, sealMagic
//	the CRC of all the above and the footer
//
// Numbers have 4 bytes. Damage that hides the seal lies in the seal, and harms nothing.
type seal struct {
	columns int
	chunks  []chunkSums
}

type chunkSums struct {
	headers, bloom checksums
}

const (
	sealMagic = "geoberg1"
	// sealEnd is the length of what follows the table.
	sealEnd = 4 + 4 + len(sealMagic) + 4
)

// checksums are CRCs, one after another.
type checksums []byte

func (c *checksums) add(data []byte) { *c = le.AppendUint32(*c, crc32.ChecksumIEEE(data)) }

// matchNext uses up the first checksum.
func (c *checksums) matchNext(data []byte) bool {
	if len(*c) == 0 {
		return false
	}
	want := le.Uint32(*c)
	*c = (*c)[4:]
	return want == crc32.ChecksumIEEE(data)
}

// appendChunkSums adds a chunk to a seal's table.
func appendChunkSums(table []byte, headers checksums, bloom []byte) []byte {
	table = append(binary.AppendUvarint(table, uint64(len(headers)/4)), headers...)
	return le.AppendUint32(table, crc32.ChecksumIEEE(bloom))
}

// finishSeal completes a table to a seal.
func finishSeal(table, footer []byte) []byte {
	table = append(le.AppendUint32(le.AppendUint32(table, uint32(len(table))), uint32(len(footer))), sealMagic...)
	return le.AppendUint32(table, sealSum(table, footer))
}

func sealSum(start, footer []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(start), crc32.IEEETable, footer)
}

// readSeal checks a footer against its seal. It returns nil for a file without one.
func readSeal(tail *fileTail, footer []byte) (*seal, error) {
	after := len(footer) + footerEnd
	end, err := tail.before(after, sealEnd)
	// A footer of another length was edited in place, as fastparquet can.
	if errors.Is(err, errShortFile) || err == nil && (!bytes.HasPrefix(end[8:], []byte(sealMagic)) || int(le.Uint32(end[4:])) != len(footer)) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	whole, err := tail.before(after, int(le.Uint32(end))+sealEnd)
	if err != nil {
		return nil, err
	}
	if sealSum(whole[:len(whole)-4], footer) != le.Uint32(end[sealEnd-4:]) {
		return nil, fmt.Errorf("its footer %w", errChecksum)
	}
	s := &seal{}
	for table := bytes.Clone(whole[:len(whole)-sealEnd]); len(table) > 0; {
		pages, n := binary.Uvarint(table)
		if n <= 0 || pages >= uint64(len(table)-n)/4 {
			return nil, errSealShape
		}
		bloom := n + 4*int(pages)
		s.chunks, table = append(s.chunks, chunkSums{table[n:bloom], table[bloom : bloom+4]}), table[bloom+4:]
	}
	return s, nil
}

var errSealShape = errors.New("its checksums are not those of its columns")

// chunk returns nothing for a file without a seal.
func (s *seal) chunk(group, column int) chunkSums {
	if s == nil {
		return chunkSums{}
	}
	return s.chunks[group*s.columns+column]
}

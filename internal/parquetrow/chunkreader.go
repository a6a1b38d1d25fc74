package parquetrow

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// chunkReader gives the pages of a column chunk. Every page of every file passes
// through it, and none leaves before it has matched the checksums that its file has.
type chunkReader struct {
	view   *prefetched
	decode decompressor
	// unread is the rest of the chunk. ahead holds its first bytes, in the view or in buffer.
	unread        byteRange
	ahead, buffer []byte
	// headerSums are the seal's checksums of the headers to come.
	headerSums checksums
	parser     headerParser

	// header and stored are the current page. They are valid until the next.
	header pageHeader
	stored []byte
}

const (
	usualHeader = 1 << 10
	// maxHeader is arrow's limit. A header may hold two whole values as statistics.
	maxHeader = 16 << 20
)

func (r *chunkReader) open(view *prefetched, group, column int) (err error) {
	r.view, r.unread, r.headerSums = view, view.readRange(group, column), view.seal.chunk(group, column).headers
	r.ahead = view.held(r.unread)
	codec := compress.Compression(view.meta.RowGroups[group].Columns[column].MetaData.Codec)
	if r.decode, err = decompressorOf(codec); err != nil {
		return unsupported("the compression codec %s", enumName(codec.String(), int(codec)))
	}
	return nil
}

func (r *chunkReader) close() {
	if r.view != nil {
		r.view.memory.Free(r.buffer)
	}
	r.view, r.ahead, r.buffer, r.stored = nil, nil, nil, nil
}

// readAhead brings n bytes to hand, or as many as the chunk has left.
func (r *chunkReader) readAhead(n int) error {
	left := int(r.unread.to - r.unread.from)
	if len(r.ahead) >= min(n, left) {
		return nil
	}
	old, size := r.buffer, min(max(n+usualHeader, r.view.streamBuffer), left)
	if size > cap(old) {
		grown, err := r.view.memory.allocate(size)
		if err != nil {
			return err
		}
		r.buffer = grown
		defer r.view.memory.Free(old)
	}
	kept := copy(r.buffer[:size], r.ahead)
	r.ahead = r.buffer[:size]
	return r.view.readFull(r.ahead[kept:], r.unread.from+int64(kept))
}

func (r *chunkReader) take(n int) []byte {
	taken := r.ahead[:n]
	r.ahead, r.unread.from = r.ahead[n:], r.unread.from+int64(n)
	return taken
}

// next moves to the next dictionary or data page.
func (r *chunkReader) next() error {
	for {
		start := r.unread.from
		if start == r.unread.to {
			return errShortColumn
		}
		if err := r.readPage(); err != nil {
			return fmt.Errorf("the page at byte %d: %w", start, err)
		}
		// The format has readers pass over other kinds.
		if kind := r.header.kind; kind == file.PageTypeDictionaryPage || kind == file.PageTypeDataPage || kind == file.PageTypeDataPageV2 {
			return nil
		}
	}
}

var errChecksum = errors.New("does not match its checksum")

func (r *chunkReader) readPage() error {
	header, err := r.readHeader()
	if err != nil {
		return err
	}
	if r.view.seal != nil && !r.headerSums.matchNext(header) {
		return fmt.Errorf("its header %w", errChecksum)
	}
	if err := r.readAhead(r.header.storedSize); err != nil {
		return err
	}
	if len(r.ahead) < r.header.storedSize {
		return errors.New("it runs past the end of its column")
	}
	if r.stored = r.take(r.header.storedSize); !r.header.hasCRC {
		return nil
	}
	var crc uint32
	for part := range slices.Chunk(r.stored, residentPages/4) {
		if crc = crc32.Update(crc, crc32.IEEETable, part); len(part) < len(r.stored) {
			r.view.memory.evict() // This walk is too quick for the timer.
		}
	}
	if crc != r.header.crc {
		return fmt.Errorf("it %w", errChecksum)
	}
	return nil
}

// readHeader returns the header's bytes. Only parsing tells how many they are.
func (r *chunkReader) readHeader() ([]byte, error) {
	for size := usualHeader; ; size = 4 * len(r.ahead) {
		err := r.readAhead(size)
		if err != nil {
			return nil, err
		}
		var length int
		if r.header, length, err = r.parser.parse(r.ahead); err == nil {
			return r.take(length), nil
		}
		if len(r.ahead) >= int(min(maxHeader, r.unread.to-r.unread.from)) {
			return nil, fmt.Errorf("its header cannot be read: %s", err.Error())
		}
	}
}

// decompress returns the current page's content, in buf or in a larger buffer that replaces it.
func (r *chunkReader) decompress(buf *[]byte) ([]byte, error) {
	h := &r.header
	if h.plainSize > cap(*buf) || *buf == nil {
		grown, err := r.view.memory.allocate(h.plainSize)
		if err != nil {
			return nil, err
		}
		r.view.memory.Free(*buf)
		*buf = grown
	}
	page, levels := (*buf)[:h.plainSize], h.repBytes+h.defBytes
	// Java stores no values as no bytes, which some codecs refuse.
	if h.uncompressed || h.storedSize == levels {
		if copy(page, r.stored); h.storedSize != h.plainSize {
			return nil, errPageSize
		}
		return page, nil
	}
	copy(page, r.stored[:levels])
	return page, InLibrary(func() error {
		values, err := r.decode(page[levels:len(page):len(page)], r.stored[levels:])
		if err == nil && levels+len(values) != len(page) {
			return errPageSize
		}
		return err
	})
}

var errPageSize = errors.New("a page is not of the size that it states")

func (p *File) readFull(buf []byte, offset int64) error {
	_, err := io.ReadFull(io.NewSectionReader(p.source, offset, int64(len(buf))), buf)
	return err
}

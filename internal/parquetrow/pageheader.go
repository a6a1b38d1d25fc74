package parquetrow

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/thrift/lib/go/thrift"
)

// pageHeader is Parquet's PageHeader, whose CRC arrow-go neither writes nor shows.
type pageHeader struct {
	kind                  file.PageType
	plainSize, storedSize int
	crc                   uint32
	hasCRC                bool
	// values counts a data page's levels, or a dictionary's entries.
	values   int
	encoding parquet.Encoding
	// defEncoding and repEncoding are those of a version 1 page.
	defEncoding, repEncoding parquet.Encoding
	// The rest is of a version 2 page, whose levels are never compressed.
	nulls, rows, defBytes, repBytes int
	uncompressed                    bool
}

// The ids of PageHeader's fields, from parquet.thrift.
const (
	pageKindField = 1 + iota
	plainSizeField
	storedSizeField
	crcField
	dataPageField
	_
	dictionaryPageField
	dataPageV2Field
)

// thriftInts are a struct's integer and boolean fields, by id.
type thriftInts struct {
	values [dataPageV2Field]int
	set    [dataPageV2Field]bool
}

// headerParser keeps Thrift's reader from one page to the next.
type headerParser struct {
	input    bytes.Buffer
	protocol *thrift.TCompactProtocol
}

// parse reads the header at the start of data, and returns its length.
func (p *headerParser) parse(data []byte) (pageHeader, int, error) {
	if p.protocol == nil {
		p.protocol = thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: &p.input}, &thrift.TConfiguration{})
	}
	p.input = *bytes.NewBuffer(data)
	var outer, inner thriftInts
	err := p.readStruct(&outer, &inner)
	length := len(data) - p.input.Len()
	if p.input = (bytes.Buffer{}); err != nil {
		p.protocol = nil // It is inside a struct.
		return pageHeader{}, 0, err
	}
	in := &inner.values
	h := pageHeader{
		kind: file.PageType(outer.values[pageKindField]), plainSize: outer.values[plainSizeField], storedSize: outer.values[storedSizeField],
		crc: uint32(outer.values[crcField]), hasCRC: outer.set[crcField], values: in[1], encoding: parquet.Encoding(in[2]),
	}
	switch h.kind {
	case file.PageTypeDataPage:
		h.defEncoding, h.repEncoding = parquet.Encoding(in[3]), parquet.Encoding(in[4])
	case file.PageTypeDataPageV2:
		h.nulls, h.rows, h.encoding, h.defBytes, h.repBytes = in[2], in[3], parquet.Encoding(in[4]), in[5], in[6]
		h.uncompressed = inner.set[7] && in[7] == 0
	}
	if !outer.set[pageKindField] || !outer.set[plainSizeField] || !outer.set[storedSizeField] ||
		min(h.values, h.defBytes, h.repBytes) < 0 || h.defBytes+h.repBytes > min(h.plainSize, h.storedSize) {
		return h, 0, errors.New("its sizes are missing or impossible")
	}
	return h, length, nil
}

// readStruct reads one struct into ints, and the header of its kind of page into inner, if that is set.
func (p *headerParser) readStruct(ints, inner *thriftInts) error {
	ctx := context.Background()
	if _, err := p.protocol.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := p.protocol.ReadFieldBegin(ctx)
		switch kept := id >= 0 && int(id) < len(ints.values); {
		case err != nil:
		case kind == thrift.STOP:
			return p.protocol.ReadStructEnd(ctx)
		case kind == thrift.I32 && kept:
			var value int32
			value, err = p.protocol.ReadI32(ctx)
			ints.values[id], ints.set[id] = int(value), true
		case kind == thrift.BOOL && kept:
			var value bool
			if value, err = p.protocol.ReadBool(ctx); value {
				ints.values[id] = 1
			}
			ints.set[id] = true
		case kind == thrift.STRUCT && inner != nil && (id == dataPageField || id == dictionaryPageField || id == dataPageV2Field):
			err = p.readStruct(inner, nil)
		default:
			err = p.protocol.Skip(ctx, kind)
		}
		if err != nil {
			return err
		}
	}
}

// appendPageHeader writes the header of a dictionary page or of a version 1 data page.
func appendPageHeader(dst []byte, kind file.PageType, values int, encoding parquet.Encoding, plainSize int, stored []byte) []byte {
	dst = appendThriftInts(dst, int(kind), plainSize, len(stored), int(int32(crc32.ChecksumIEEE(stored))))
	if kind == file.PageTypeDictionaryPage {
		dst = appendThriftInts(append(dst, (dictionaryPageField-crcField)<<4|thrift.COMPACT_STRUCT), values, int(encoding))
	} else {
		levels := int(parquet.Encodings.RLE)
		dst = appendThriftInts(append(dst, (dataPageField-crcField)<<4|thrift.COMPACT_STRUCT), values, int(encoding), levels, levels)
	}
	return append(dst, thrift.STOP, thrift.STOP)
}

// appendThriftInts writes 32-bit fields with consecutive ids, in Thrift's compact form.
func appendThriftInts(dst []byte, values ...int) []byte {
	for _, value := range values {
		dst = binary.AppendVarint(append(dst, 1<<4|thrift.COMPACT_I32), int64(value))
	}
	return dst
}

package parquetrow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// footerEnd is the footer's length and the magic, which end a file.
	footerEnd = 4 + len(magic)
	// usualTail holds the footer of a small file, which then takes one request.
	usualTail = 8 << 10
)

// footer is a file's metadata, checked and parsed.
type footer struct {
	meta *metadata.FileMetaData
	// seal is nil for another writer's file.
	seal *seal
	// firstRows has the position of each row group's first row.
	firstRows []int64
	rows      int64
	// crossChecked has values compared with their statistics as they are read.
	crossChecked bool
}

// fileTail reads a file from its end backwards.
type fileTail struct {
	file *File
	data []byte
}

var errShortFile = errors.New("it is shorter than its footer says")

// before returns the n bytes that come before the file's last ones.
func (t *fileTail) before(last, n int) ([]byte, error) {
	size, need := int(t.file.source.Size()), last+n
	if need > size {
		return nil, errShortFile
	}
	if need > len(t.data) {
		// The margin is for the seal.
		data := make([]byte, min(need+need/8+usualTail, size))
		missing := len(data) - len(t.data)
		if err := t.file.readFull(data[:missing], int64(size-len(data))); err != nil {
			return nil, err
		}
		copy(data[missing:], t.data)
		t.data = data
	}
	return t.data[len(t.data)-need : len(t.data)-last], nil
}

func (p *File) readFooter() error {
	tail := &fileTail{file: p}
	end, err := tail.before(0, footerEnd)
	switch {
	case err == nil && string(end[4:]) == encryptedMagic:
		return unsupported("Parquet's encryption")
	case errors.Is(err, errShortFile) || err == nil && string(end[4:]) != magic:
		return errors.New("it does not end as a Parquet file does")
	case err != nil:
		return err
	}
	stored, err := tail.before(footerEnd, int(le.Uint32(end)))
	if err != nil {
		return err
	}
	if p.seal, err = readSeal(tail, stored); err != nil {
		return err
	}
	if err := InLibrary(func() error { return p.parse(stored) }); err != nil {
		return fmt.Errorf("its footer cannot be read: %s", err.Error())
	}
	p.crossChecked = p.needsCrossCheck()
	return p.index()
}

// parse is metadata.NewFileMetaData, but for annotations newer than arrow-go, which the format has readers ignore.
func (f *footer) parse(stored []byte) error {
	f.meta = &metadata.FileMetaData{}
	// The limit keeps a damaged length from being allocated.
	limits := &thrift.TConfiguration{MaxMessageSize: int32(min(len(stored)+1, 1<<30))}
	raw := NewThrift(&f.meta.FileMetaData)
	if err := raw.Read(context.Background(), thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(stored)}, limits)); err != nil {
		return err
	}
	for _, element := range raw.Schema {
		if element.LogicalType != nil && element.LogicalType.CountSetFieldsLogicalType() == 0 {
			element.LogicalType = nil
		}
	}
	root, err := schema.FromParquet(raw.Schema)
	if err == nil {
		f.meta.Schema = schema.NewSchema(root.(*schema.GroupNode))
	}
	return err
}

// index counts the rows, and holds the footer against itself where it says a thing twice.
func (f *footer) index() error {
	if f.meta.IsSetEncryptionAlgorithm() {
		return unsupported("Parquet's encryption")
	}
	columns := f.meta.Schema.NumColumns()
	for g, group := range f.meta.RowGroups {
		if len(group.Columns) != columns || columns == 0 || group.NumRows < 0 {
			return fmt.Errorf("row group %d does not match the file's schema", g)
		}
		for i, chunk := range group.Columns {
			column, meta := f.meta.Schema.Column(i), chunk.MetaData
			switch {
			case meta == nil || int(meta.Type) != int(column.PhysicalType()) || !slices.Contains(meta.PathInSchema, column.Name()):
				return fmt.Errorf("column %s of row group %d does not match the file's schema", column.Path(), g)
			case meta.NumValues < group.NumRows || meta.NumValues > group.NumRows && column.MaxRepetitionLevel() == 0:
				return fmt.Errorf("row group %d has %d rows, and its column %s has %d values", g, group.NumRows, column.Path(), meta.NumValues)
			}
		}
		f.firstRows = append(f.firstRows, f.rows)
		f.rows += group.NumRows
	}
	// Early versions of the Rust writer left the total at 0.
	if f.meta.NumRows != f.rows && f.meta.NumRows != 0 {
		return fmt.Errorf("its footer states %d rows, and its row groups have %d", f.meta.NumRows, f.rows)
	}
	if f.seal != nil {
		if f.seal.columns = columns; len(f.seal.chunks) != columns*len(f.meta.RowGroups) {
			return errSealShape
		}
	}
	return nil
}

// NewThrift fills a pointer to one of arrow-go's Thrift types, which cannot be named from here.
func NewThrift[T any](field **T) *T {
	*field = new(T)
	return *field
}

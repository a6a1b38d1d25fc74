package geopackage

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"io/fs"
	"math"
	"net/url"
	"path/filepath"

	"modernc.org/sqlite/vfs"

	"github.com/geoberg/geoberg/internal/feature"
)

// logPart is the write-ahead log, in which a program that has the file open keeps its latest changes.
const logPart = ".gpkg-wal"

// withFile calls use with SQLite's address for the source, and the size of that. Only a source with a log is copied.
func withFile(ctx context.Context, source *feature.Source, use func(address string, size int64) error) error {
	data := io.NewSectionReader(source, 0, source.Reach(math.MaxInt64))
	if err := checkHeader(data); err != nil {
		return err
	}
	if log := source.Sides[logPart]; log != nil && log.Size() > 0 {
		path, err := source.Path(ctx)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return err
		}
		return use((&url.URL{Scheme: "file", Path: path}).String(), data.Size()+log.Size())
	}
	name, system, err := vfs.New(loneFile{SectionReader: data})
	if err != nil {
		return err
	}
	defer system.Close()
	return use("file:"+loneName+"?immutable=1&vfs="+name, data.Size())
}

// checkHeader refuses a file that is something else, or only a part.
func checkHeader(data *io.SectionReader) error {
	if err := feature.CheckMagic(data, magic, "a GeoPackage"); err != nil {
		return err
	}
	var header [100]byte
	if data.Size() < int64(len(header)) {
		return feature.Truncated("inside its header")
	}
	if _, err := data.ReadAt(header[:], 0); err != nil {
		return err
	}
	pageSize, pages := int64(binary.BigEndian.Uint16(header[16:])), int64(binary.BigEndian.Uint32(header[28:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	// The count is right only if the last writer kept it up, which these two counters tell.
	if counted := bytes.Equal(header[24:28], header[92:96]); counted && data.Size() < pages*pageSize {
		return feature.Truncated("before the last of the pages that its header counts")
	}
	return nil
}

const loneName = "source"

// loneFile is a file system with one file, that file, and its description, of which SQLite asks only the size.
type loneFile struct {
	*io.SectionReader
	fs.FileInfo
}

func (f loneFile) Open(name string) (fs.File, error) {
	if name != loneName {
		return nil, fs.ErrNotExist
	}
	return loneFile{SectionReader: io.NewSectionReader(f.Outer())}, nil
}

func (f loneFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f loneFile) Size() int64                { return f.SectionReader.Size() }
func (loneFile) Close() error                 { return nil }

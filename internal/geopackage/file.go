package geopackage

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	sqlite "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vfs"

	"github.com/geoberg/geoberg/internal/feature"
)

// logPart is the write-ahead log, in which a program that has the file open keeps its latest changes.
const logPart = ".gpkg-wal"

// file is a GeoPackage without a log.
type file struct {
	*io.SectionReader
	// address is SQLite's for it.
	address string
	// usable is how much of each page is not reserved.
	pageSize, usable int
	encoding         uint32
}

// withFile copies only a source that has a log.
func withFile(ctx context.Context, source *feature.Source, use func(file) error) error {
	f, err := newFile(io.NewSectionReader(source, 0, source.Reach(math.MaxInt64)))
	if err != nil {
		return err
	}
	if log := source.Sides[logPart]; log != nil && log.Size() > 0 {
		merged, size, err := mergeLog(ctx, source)
		if err != nil {
			return err
		}
		defer merged.Close()
		if f, err = newFile(io.NewSectionReader(merged, 0, size)); err != nil {
			return err
		}
	}
	name, system, err := vfs.New(loneFile{SectionReader: f.SectionReader})
	if err != nil {
		return err
	}
	defer system.Close()
	f.address = "file:" + loneName + "?mode=ro&immutable=1&vfs=" + name
	return use(f)
}

// mergeLog has SQLite move the log's pages into the copy of the source, and opens that.
func mergeLog(ctx context.Context, source *feature.Source) (_ *os.File, size int64, err error) {
	path, err := source.Path(ctx)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, 0, err
	}
	db, err := openDatabase(ctx, (&url.URL{Scheme: "file", Path: path}).String())
	if err != nil {
		return nil, 0, err
	}
	defer db.close()
	if err := cmp.Or(db.each("PRAGMA synchronous = OFF", nil), db.each("PRAGMA wal_checkpoint(TRUNCATE)", nil)); err != nil {
		return nil, 0, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	merged, err := os.Open(path)
	return merged, info.Size(), err
}

// newFile refuses data that is something else, or only a part.
func newFile(data *io.SectionReader) (file, error) {
	if err := feature.CheckMagic(data, magic, "a GeoPackage"); err != nil {
		return file{}, err
	}
	var header [100]byte
	if data.Size() < int64(len(header)) {
		return file{}, feature.Truncated("inside its header")
	}
	if _, err := data.ReadAt(header[:], 0); err != nil {
		return file{}, err
	}
	pageSize, pages := int(be.Uint16(header[16:])), int64(be.Uint32(header[28:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	usable := pageSize - int(header[20])
	if usable < 480 {
		return file{}, damaged("its header gives a page %d bytes", usable)
	}
	// The count is right only if the last writer kept it up, which these two counters tell.
	if counted := bytes.Equal(header[24:28], header[92:96]); counted && data.Size() < pages*int64(pageSize) {
		return file{}, feature.Truncated("before the last of the pages that its header counts")
	}
	return file{SectionReader: data, pageSize: pageSize, usable: usable, encoding: be.Uint32(header[56:]) & 3}, nil
}

// newDecoder returns nil if the file's texts are UTF-8.
func (f file) newDecoder() transform.Transformer {
	switch f.encoding {
	case sqlite.SQLITE_UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case sqlite.SQLITE_UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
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

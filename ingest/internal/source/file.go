package source

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/scratch"
)

// File is what is loaded or refused as a whole.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	// Folder is the folder or prefix in which the file was found, unless it was named.
	Folder string
	// Sides are the other files of its source, such as a Shapefile's. They share its fate.
	Sides []*File
	group *group

	// Open finds the Contents, or else Unreadable says why there are none.
	Contents   []*Content
	Unreadable *feature.Refusal

	// opened is set for a regular local file, which is read in place.
	opened  *os.File
	version fs.FileInfo
	spools  []*Spool
	// fetched is the version of an object that was read.
	fetched objectVersion
	// unfetched is an object that could not be read, and so cannot be moved.
	unfetched bool
	// hasOtherLayers keeps a drop from being deleted, since the table gets only one.
	hasOtherLayers bool
}

// Name is what messages call the file.
func (f *File) Name() string {
	if f.Path == job.StdinPath {
		return "stdin"
	}
	return f.group.nameOf(f.Path)
}

// NewSpool returns a spool that is closed with the file.
func (f *File) NewSpool(dir string) *Spool {
	spool := NewSpool(dir)
	f.spools = append(f.spools, spool)
	return spool
}

// Refuse gives up the file's contents.
func (f *File) Refuse(why *feature.Refusal) {
	f.dropContents()
	f.Unreadable = why
}

func (f *File) dropContents() {
	for _, c := range f.Contents {
		if c.Streaming() {
			c.stream.close()
		}
		c.folder.Close()
	}
	f.Contents = nil
}

// FinishUnpacking waits until no content is Streaming, or until the file turns out to be Unreadable.
func (f *File) FinishUnpacking() error {
	for _, c := range f.Contents {
		if !c.Streaming() {
			continue
		}
		text, hash, err := c.stream.await()
		if c.stream.close(); err != nil {
			return f.failed(err)
		}
		c.Data, c.Hash, c.stream = text, hash, nil
	}
	return nil
}

// Delivery tells an open file from any other drop of the same bytes, and is never 0. Ledgers hold it.
// A file that is moved in again keeps all but the time of its last change of status.
func (f *File) Delivery() int64 {
	var status unix.Stat_t
	if f.opened != nil {
		_ = unix.Fstat(int(f.opened.Fd()), &status) // It has been read, so this cannot fail.
	}
	const bits = 41
	return int64(xxh3.Hash(fmt.Appendln(nil, f.Path, f.Size, f.Modified.UnixNano(), status.Ctim.Nano()))>>(64-bits)) | 1
}

// Close frees what the files hold.
func Close(files []*File) {
	for _, f := range Ungroup(files...) {
		f.dropContents()
		if f.opened != nil {
			_ = f.opened.Close()
		}
		for _, spool := range f.spools {
			spool.Close()
		}
		f.opened, f.spools = nil, nil
	}
}

// OffsetBits hold any offset in a content of up to MaxSize, where a stream is cut off.
const (
	OffsetBits = 40
	MaxSize    = 1<<OffsetBits - 1
)

// Content is a file or a member of an archive, unpacked: the unit that lands exactly once.
type Content struct {
	Name      string
	Format    *feature.Format
	InArchive bool
	// Data is UTF-8 unless the format is binary. It and its Hash are unset while the content is Streaming.
	Data *io.SectionReader
	Hash Hash
	// Undecoded has the Data and Hash of a text before it was turned into UTF-8, if it was.
	Undecoded *Content

	stream arrival
	// sides has the parts that are read beside Data.
	sides map[string]*io.SectionReader
	// picked says that --layer chose the content among members, and innerLayer is what it said after a colon.
	picked     bool
	innerLayer string
	// folder lies in spillDir, and has what Path has written.
	folder   *scratch.Folder
	spillDir string
}

// Streaming is true of a content that is scanned before its hash is known, until File.FinishUnpacking.
func (c *Content) Streaming() bool { return c.stream != nil }

// Bytes returns what a scanner reads.
func (c *Content) Bytes() feature.Bytes {
	if c.Streaming() {
		return c.stream
	}
	return feature.Whole{SectionReader: c.Data}
}

// Size is 0 while it is not known.
func (c *Content) Size() int64 {
	if c.Streaming() {
		return c.stream.Size()
	}
	return c.Data.Size()
}

// AwaitHash returns the Hash, for which it waits while the content is Streaming.
func (c *Content) AwaitHash() Hash {
	if !c.Streaming() {
		return c.Hash
	}
	_, hash, _ := c.stream.await() // FinishUnpacking reports a fault.
	return hash
}

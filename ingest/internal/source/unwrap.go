package source

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
)

// The limits on containers. A file may unpack to freeExpansion plus so many times its size.
const (
	defaultMaxExpansion = 200
	freeExpansion       = 256 << 20
	maxLayers           = 4
	maxMembers          = 100_000
)

// unwrapper peels containers and encodings off a file, by their content, down to binary contents and UTF-8 texts.
type unwrapper struct {
	set     *Set
	file    *File
	alone   bool
	spool   *Spool
	budget  int64
	members int
}

// layer is some bytes within a file.
type layer struct {
	*io.SectionReader
	name      string
	depth     int
	inArchive bool
	// group, if the layer is the main part of one, has the data of all its parts.
	group *group
	parts []*io.SectionReader
}

func (l layer) member(name string) layer {
	return layer{name: l.name + "!" + name, depth: l.depth + 1, inArchive: true}
}

func (u *unwrapper) unwrapFile(ctx context.Context, raw []*io.SectionReader) error {
	u.spool = u.file.NewSpool(u.set.Env.SpillDir)
	u.budget = freeExpansion + raw[0].Size()*int64(cmp.Or(u.set.Options.MaxExpansion, defaultMaxExpansion))
	l, g := layer{SectionReader: raw[0], name: u.file.Name()}, u.file.group
	switch {
	case g == nil:
		return u.unwrap(ctx, l)
	case !g.hasMain():
		return &feature.Refusal{Reason: describeMissing(g.format, g.parts) + ". Send all of its files together"}
	}
	return u.unwrapGroup(ctx, l, g, raw)
}

// unwrapGroup unwraps the main part of a group. Its content still decides what it is.
func (u *unwrapper) unwrapGroup(ctx context.Context, main layer, g *group, parts []*io.SectionReader) error {
	main.name, main.group, main.parts = g.nameOf(main.name), g, parts
	return u.unwrap(ctx, main)
}

func (u *unwrapper) unwrap(ctx context.Context, l layer) error {
	if l.depth > maxLayers {
		return &feature.Refusal{Reason: fmt.Sprintf("it has more than %d layers of archives and compression; unpack it first", maxLayers)}
	}
	head, err := readHead(l.SectionReader)
	if err != nil {
		return err
	}
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	inner := layer{name: l.name, depth: l.depth + 1, inArchive: l.inArchive, group: l.group, parts: l.parts}
	switch {
	case starts("\x1f\x8b"):
		unpacked, err := newGzipReader(buffered(l))
		if err != nil {
			return damaged("gzip", err)
		}
		return u.descend(ctx, inner, "gzip", unpacked)
	case starts("\x28\xb5\x2f\xfd"):
		return u.unzstd(ctx, inner, head, buffered(l))
	case starts("BZh"):
		return u.descend(ctx, inner, "bzip2", bzip2.NewReader(buffered(l)))
	case starts("PK\x03\x04") || starts("PK\x05\x06"):
		return u.unzip(ctx, l)
	case len(head) == feature.HeadSize && string(head[257:262]) == "ustar" && bytes.IndexByte(head, 0) >= 0:
		return u.untar(ctx, l)
	case starts("\xfd7zXZ") || starts("7z\xbc\xaf") || starts("Rar!\x1a"):
		return &feature.Refusal{Reason: l.name + " is packed as xz, 7z or rar; unpack it, or use gzip, zstd, bzip2, zip or tar"}
	}
	return u.addContent(ctx, l, head)
}

// addContent takes a layer that is no container, and turns it into UTF-8 unless its format is binary.
func (u *unwrapper) addContent(ctx context.Context, l layer, head []byte) (err error) {
	c := &Content{Name: l.name, InArchive: l.inArchive, Format: u.formatOf(l, head), Data: l.SectionReader}
	switch start := string(head[:min(len(head), 3)]); {
	case c.Format.Binary:
	case start == "\ufeff":
		c.Data = io.NewSectionReader(l, 3, l.Size()-3)
	case strings.HasPrefix(start, "\xff\xfe") || strings.HasPrefix(start, "\xfe\xff") || !u.isUTF8():
		c.Undecoded = &Content{Data: l.SectionReader}
		if c.Undecoded.Hash, err = u.set.hashOf(ctx, l.SectionReader); err != nil {
			return explainEOF(err)
		}
		encoding, _ := notation.Encoding(cmp.Or(u.set.Options.Encoding, "utf-8"))
		if c.Data, err = u.copy(ctx, "text", transform.NewReader(buffered(l), unicode.BOMOverride(encoding.NewDecoder())), u.report); err != nil {
			return err
		}
	}
	if c.Data != l.SectionReader {
		if head, err = readHead(c.Data); err != nil {
			return err
		}
		c.Format = u.formatOf(l, head)
	}
	c.spillDir, u.file.Contents = u.set.Env.SpillDir, append(u.file.Contents, c)
	// A sync reads even a text that it has had before, and derives no ids, so it has no early need of the hash.
	if u.set.Options.Mode == job.Sync && c.Format.Streams && l.group == nil && u.alone && l.depth == 0 {
		c.Data, c.stream = nil, hashedLater{newHasher(c.Data), ctx}
		return nil
	}
	if c.Hash, err = u.set.hashOf(ctx, c.Data); err != nil {
		return explainEOF(err)
	}
	c.Hash = c.Hash.At(c.Format, c.Name, c.Data)
	return c.attachSides(ctx, l.group, l.parts)
}

func (u *unwrapper) formatOf(l layer, head []byte) *feature.Format {
	format := u.set.Formats.Pick(l.name, head)
	if l.group != nil && !format.Sniff(head) {
		return l.group.format
	}
	return format
}

// readHead reads enough to tell any container or format.
func readHead(data *io.SectionReader) ([]byte, error) {
	head := make([]byte, min(data.Size(), feature.HeadSize))
	if n, err := data.ReadAt(head, 0); n < len(head) {
		return nil, explainEOF(err)
	}
	return head, nil
}

// explainEOF refuses a file that was longer when it was opened.
func explainEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return StillChanging
	}
	return err
}

// isUTF8 keeps UTF-8 away from its decoder, which would hide invalid bytes.
func (u *unwrapper) isUTF8() bool {
	encoding, err := notation.Encoding(u.set.Options.Encoding)
	return err != nil || encoding == unicode.UTF8
}

func buffered(l layer) *bufio.Reader { return bufio.NewReaderSize(l, int(min(l.Size(), 256<<10))) }

func damaged(packing string, err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return &feature.Refusal{Reason: "it was packed with a zstd window that needs over half of the job's memory. " +
			"Raise --memory, or pipe it through `zstd -dc --long=31`"}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, zip.ErrFormat) {
		return &feature.Refusal{Reason: "truncated: the " + packing + " data ends early. Send the whole file again", Unfinished: true}
	}
	return &feature.Refusal{Reason: fmt.Sprintf("the %s data is damaged, encrypted or of an unknown kind: %v", packing, err)}
}

func (u *unwrapper) descend(ctx context.Context, l layer, packing string, unpacked io.Reader) (err error) {
	if u.alone && !l.inArchive && l.depth <= maxLayers && u.isUTF8() {
		head := make([]byte, feature.HeadSize)
		n, err := readFull(unpacked, head)
		if err != nil && !errors.Is(err, io.EOF) {
			return damaged(packing, err)
		} else if err != nil {
			unpacked = io.MultiReader()
		}
		unpacked = io.MultiReader(bytes.NewReader(head[:n]), unpacked)
		if format := u.set.Formats.Detect(head[:n]); format.Streams && format.Sniff(head[:n]) {
			u.file.Contents = []*Content{{Name: l.name, Format: format, stream: u.startStream(ctx, packing, unpacked)}}
			return nil
		}
	}
	if l.SectionReader, err = u.copy(ctx, packing, unpacked, u.report); err != nil {
		return err
	}
	return u.unwrap(ctx, l)
}

var blocks = sync.Pool{New: func() any { return new([hashBlock]byte) }}

// readFull is io.ReadFull, except that a proper end is not mistaken for a decoder's io.ErrUnexpectedEOF.
func readFull(from io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var got int
		got, err = from.Read(p[n:])
		n += got
	}
	return n, err
}

func (u *unwrapper) report(int64) {
	u.set.Env.Report(job.Progress{Stage: "unpack", Done: u.spool.size, Unit: job.Bytes})
}

// copy unpacks into the spool, and tells grown how much is there so far.
func (u *unwrapper) copy(ctx context.Context, packing string, from io.Reader, grown func(size int64)) (*io.SectionReader, error) {
	start := u.spool.size
	block := blocks.Get().(*[hashBlock]byte)
	defer blocks.Put(block)
	n, err := io.CopyBuffer(u.spool, readerFunc(func(p []byte) (n int, err error) {
		grown(u.spool.size - start)
		if u.spool.size-start > u.budget {
			return 0, io.EOF
		}
		// Decoders give little at a time, and each write is a system call.
		n, err = readFull(from, p)
		return n, cmp.Or(ctx.Err(), err)
	}), block[:])
	if _, ours := errors.AsType[spoolError](err); ours || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	} else if err != nil {
		return nil, damaged(packing, err)
	}
	if u.budget -= n; u.budget < 0 {
		return nil, &feature.Refusal{Reason: fmt.Sprintf("it unpacks to more than %d times its size; if that is right, raise --max-expansion",
			cmp.Or(u.set.Options.MaxExpansion, defaultMaxExpansion))}
	}
	return u.spool.Section(start), nil
}

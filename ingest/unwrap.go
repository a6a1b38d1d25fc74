package ingest

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
	"github.com/zeebo/xxh3"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
)

// The limits on containers. A file may unpack to freeExpansion plus so many times its size.
const (
	defaultMaxExpansion = 200
	freeExpansion       = 256 << 20
	maxLayers           = 4
	maxMembers          = 100_000
)

// headSize is enough to tell any container.
const headSize = 512

// unwrapper peels containers and encodings off a file, by their content, down to UTF-8 texts.
type unwrapper struct {
	*run
	file    *file
	alone   bool
	spool   *spool
	budget  int64
	members int
}

// layer is some bytes within a file.
type layer struct {
	*io.SectionReader
	name     string
	depth    int
	inBundle bool
}

func (l layer) member(name string) layer {
	return layer{name: l.name + "!" + name, depth: l.depth + 1, inBundle: true}
}

func (u *unwrapper) unwrapFile(ctx context.Context, raw *io.SectionReader) error {
	u.spool = u.file.newSpool(u.env)
	u.budget = freeExpansion + raw.Size()*int64(cmp.Or(u.opts.MaxExpansion, defaultMaxExpansion))
	return u.unwrap(ctx, layer{SectionReader: raw, name: u.file.name()})
}

func (u *unwrapper) unwrap(ctx context.Context, l layer) error {
	if l.depth > maxLayers {
		return &feature.Refusal{Reason: fmt.Sprintf("it has more than %d layers of archives and compression; unpack it first", maxLayers)}
	}
	head := make([]byte, min(l.Size(), headSize))
	if n, err := l.ReadAt(head, 0); n < len(head) {
		return cmp.Or(u.shortRead(err), err)
	}
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	c := &content{file: u.file, name: l.name, inBundle: l.inBundle}
	inner := layer{name: l.name, depth: l.depth + 1, inBundle: l.inBundle}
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
	case len(head) == headSize && string(head[257:262]) == "ustar" && bytes.IndexByte(head, 0) >= 0:
		return u.untar(ctx, l)
	case starts("\xfd7zXZ") || starts("7z\xbc\xaf") || starts("Rar!\x1a"):
		return &feature.Refusal{Reason: l.name + " is packed as xz, 7z or rar; unpack it, or use gzip, zstd, bzip2, zip or tar"}
	case starts("\xef\xbb\xbf"):
		l.SectionReader = io.NewSectionReader(l, 3, l.Size()-3)
	case starts("\xff\xfe") || starts("\xfe\xff") || !u.isUTF8():
		hash, err := hashText(ctx, l.SectionReader)
		if err == nil {
			c.undecoded, err = ledger.Measure(l.SectionReader, hash)
		}
		if err != nil {
			return cmp.Or(u.shortRead(err), err)
		}
		encoding, _ := htmlindex.Get(cmp.Or(u.opts.Encoding, "utf-8"))
		text, err := u.copy(ctx, "text", transform.NewReader(buffered(l), unicode.BOMOverride(encoding.NewDecoder())), u.report)
		if l.SectionReader = text; err != nil {
			return err
		}
	}
	hash, err := hashText(ctx, l.SectionReader)
	c.text, c.hash, u.file.contents = l.SectionReader, hash, append(u.file.contents, c)
	return cmp.Or(u.shortRead(err), err)
}

// isUTF8 keeps UTF-8 away from its decoder, which would hide invalid bytes.
func (u *unwrapper) isUTF8() bool {
	encoding, err := htmlindex.Get(u.opts.Encoding)
	return err != nil || encoding == unicode.UTF8
}

// shortRead explains the end of a file that was longer when it was opened.
func (*unwrapper) shortRead(err error) error {
	if errors.Is(err, io.EOF) {
		return stillChanging
	}
	return nil
}

func buffered(l layer) *bufio.Reader { return bufio.NewReaderSize(l, int(min(l.Size(), 256<<10))) }

func damaged(format string, err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return &feature.Refusal{Reason: "it was packed with a zstd window that needs over half of the job's memory. " +
			"Raise --memory, or pipe it through `zstd -dc --long=31`"}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, zip.ErrFormat) {
		return &feature.Refusal{Reason: "truncated: the " + format + " data ends early. Send the whole file again", Unfinished: true}
	}
	return &feature.Refusal{Reason: fmt.Sprintf("the %s data is damaged, encrypted or of an unknown kind: %v", format, err)}
}

func (u *unwrapper) descend(ctx context.Context, l layer, format string, unpacked io.Reader) (err error) {
	if u.alone && !l.inBundle && l.depth <= maxLayers && u.isUTF8() {
		head := make([]byte, headSize)
		n, err := readFull(unpacked, head)
		if err != nil && !errors.Is(err, io.EOF) {
			return damaged(format, err)
		} else if err != nil {
			unpacked = io.MultiReader()
		}
		if unpacked = io.MultiReader(bytes.NewReader(head[:n]), unpacked); geojson.Format.Sniff(head[:n]) {
			u.file.contents = []*content{{file: u.file, name: l.name, arrival: u.arrive(ctx, format, unpacked)}}
			return nil
		}
	}
	if l.SectionReader, err = u.copy(ctx, format, unpacked, u.report); err != nil {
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
	u.env.Report(job.Progress{Stage: "unpack", Done: u.spool.size, Unit: job.Bytes})
}

// copy unpacks into the spool, and tells grown how much is there so far.
func (u *unwrapper) copy(ctx context.Context, format string, from io.Reader, grown func(size int64)) (*io.SectionReader, error) {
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
		return nil, damaged(format, err)
	}
	if u.budget -= n; u.budget < 0 {
		return nil, &feature.Refusal{Reason: fmt.Sprintf("it unpacks to more than %d times its size; if that is right, raise --max-expansion",
			cmp.Or(u.opts.MaxExpansion, defaultMaxExpansion))}
	}
	return u.spool.section(start), nil
}

func (u *unwrapper) member(ctx context.Context, archive layer, format, name string, open func() (io.ReadCloser, error)) error {
	if u.members++; u.members > maxMembers {
		return &feature.Refusal{Reason: fmt.Sprintf("it has more than %d members; split it", maxMembers)}
	}
	if base := path.Base(name); strings.HasPrefix(base, ".") || strings.HasPrefix(name, "__MACOSX/") {
		return nil
	}
	unpacked, err := open()
	if err != nil {
		return damaged(format, err)
	}
	defer unpacked.Close()
	return u.descend(ctx, archive.member(name), format, unpacked)
}

func (u *unwrapper) unzip(ctx context.Context, l layer) error {
	archive, err := zip.NewReader(l, l.Size())
	if err != nil {
		return damaged("zip", err)
	}
	for _, member := range archive.File {
		if member.Mode().IsRegular() {
			if err := u.member(ctx, l, "zip", member.Name, member.Open); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *unwrapper) untar(ctx context.Context, l layer) error {
	archive := tar.NewReader(l)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged("tar", err)
		case header.FileInfo().Mode().IsRegular() && header.Typeflag != tar.TypeLink && header.Typeflag != tar.TypeXGlobalHeader:
			open := func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }
			if err := u.member(ctx, l, "tar", header.Name, open); err != nil {
				return err
			}
		}
	}
}

// contentHash identifies a text. Ledgers hold these, so the way that it is computed must never change.
type contentHash [16]byte

const hashBlock = 256 << 10

// hashText is the XXH3-128 of the length and of each block's XXH3-128, so that all cores can share the work.
func hashText(ctx context.Context, text *io.SectionReader) (contentHash, error) {
	count := int((text.Size() + hashBlock - 1) / hashBlock)
	digests := make([]byte, count*len(contentHash{}))
	err := parallel.Each(ctx, count, parallel.Workers(), func(_ context.Context, _, i int) error {
		block := blocks.Get().(*[hashBlock]byte)
		defer blocks.Put(block)
		offset := int64(i) * hashBlock
		part := block[:min(hashBlock, text.Size()-offset)]
		if n, err := text.ReadAt(part, offset); n < len(part) {
			return err
		}
		digest := xxh3.Hash128(part).Bytes()
		copy(digests[i*len(digest):], digest[:])
		return nil
	})
	return xxh3.Hash128(binary.BigEndian.AppendUint64(digests, uint64(text.Size()))).Bytes(), err
}

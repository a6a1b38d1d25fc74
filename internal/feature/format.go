package feature

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// HeadSize is the most of a source that Format.Sniff sees.
const HeadSize = 512

// Format is a kind of source. It needs a Name, Sniff and NewScanner; the rest may be zero.
type Format struct {
	Name string
	// Sniff recognises the format by the head of a source that has been unpacked, and if it is text turned into UTF-8.
	Sniff func(head []byte) bool
	// NewScanner returns a scanner whose workers are numbered from 0. See Parallel and Sequential.
	NewScanner func(workers int) Scanner
	// Binary content is never transcoded, has row numbers for positions, and is a new source if it grows.
	Binary bool

	// Extensions, such as ".geojson", end the names of files that are meant to have the format, and Hint, such as
	// "json", is in those that may be. If no format can read such a file, it is refused rather than passed over.
	Extensions []string
	Hint       string
	// Layer returns the name of the layer that Options.Layer picks, or "" if the source has but one.
	// The name is part of what the ledger knows the content by. Choose does the picking.
	Layer func(context.Context, *Source) (string, error)
	// IsLayer is true of a source that is one layer of an archive which holds several such, so that Options.Layer picks one.
	IsLayer func(*io.SectionReader) bool
	// Bundle is set if a source is several files. The side files of a text only say how to read it, and are not hashed.
	Bundle *Bundle
	// FromPath returns what a source's name adds to its rows, if anything. That is part of what the ledger knows the content by.
	FromPath func(name string, data *io.SectionReader) string
	// ProgramShare is the part of the job's memory that is set aside for another program, which reads the format.
	ProgramShare float64
	// Streams lets the scanner start on a text that is still being unpacked. Sniff must then reject every container.
	Streams bool
	// Verify compares stored WKB with an independent parse of Feature.RawGeometry. Ingest calls it on a sample.
	Verify func(raw, stored []byte, swappedAxes bool) error
}

// ErrUnverifiable is what Format.Verify gives for a geometry that only the scanner reads.
var ErrUnverifiable = errors.New("the independent parser does not read this geometry")

// Scanner shares a set of workers among any number of concurrent scans.
type Scanner interface {
	// Scan passes every record of a source to a chunk from open. A worker has one chunk at a time.
	// A source that cannot be loaded gives a *Refusal.
	Scan(ctx context.Context, source *Source, open func(worker int) Chunk) (Summary, error)
}

// Chunk receives a run of records. A scanner may drop a chunk without Accept, and read its records again.
type Chunk interface {
	Add(*Feature)
	// Accept is called for one chunk at a time, in the source's order, with the count
	// of records before the chunk, and of the source's bytes that are done after it.
	Accept(before, done int64) error
	// Deliver follows Accept, and runs beside other chunks.
	Deliver() error
}

// Summary describes a source that was read to its end.
type Summary struct {
	Records int64
	// StaleBBoxes counts the collections whose stated box disagrees with their features.
	StaleBBoxes int64
}

// Source is what a scanner reads.
type Source struct {
	Bytes
	Options
	// Name is what messages call it.
	Name string
	// Path returns a local file that has the Bytes, and beside it the source's side files. It may have to
	// write them first. They are private copies, and last as long as the Bytes.
	Path func(context.Context) (string, error)
	// Sides has the parts of a Bundle that are read beside the Bytes.
	Sides map[string]*io.SectionReader
	// Memory is the job's in bytes, or the format's ProgramShare of that. SpillDir is the place for temporary files.
	Memory   int64
	SpillDir string
	// Memo belongs to the scanner, and lasts from one scan to the next.
	Memo any
}

// ErrScanAgain says that a scan learnt too late how to read the source, and has
// noted it in Source.Memo: discard what was delivered, and scan it once more.
var ErrScanAgain = errors.New("the source must be scanned again")

// Options say how to read a source.
type Options struct {
	// SRID applies where the source states none.
	SRID int
	// TableSRID is 0 while the table has none. A source that has a geometry in several systems may pick by it.
	TableSRID int
	SwapAxes  bool
	// AllowPartial accepts one page of a longer result, and a text that ends in mid-record.
	AllowPartial bool
	// Layer picks one of several.
	Layer string
	// Encoding is that of the text in a binary source which states none.
	Encoding string
	// GeometryColumn, or XColumn and YColumn, say where a tabular source has its geometry.
	GeometryColumn, XColumn, YColumn string
	// DecimalMark is notation.Point or notation.Comma, or "" for the format to find out.
	DecimalMark string
	// IDProperty is the property that ingest takes ids from, which a format must then not leave out.
	IDProperty string
	// MaxExpansion raises the limit of CheckExpansion.
	MaxExpansion int
}

// Bytes can be read at any offset. If the format Streams, their end may be yet to come.
type Bytes interface {
	io.ReaderAt
	// Reach returns end, or the size if that is less. It may wait to know.
	Reach(end int64) int64
}

// Whole is Bytes that are all there.
type Whole struct{ *io.SectionReader }

// Reach never waits.
func (w Whole) Reach(end int64) int64 { return min(end, w.Size()) }

// Formats are those that ingest reads. The first is the default: it gets what no other recognises, and says what is wrong with it.
type Formats []*Format

// Detect returns the format of a source with the given head.
func (all Formats) Detect(head []byte) *Format {
	for _, f := range all[1:] {
		if f.Sniff(head) {
			return f
		}
	}
	return all[0]
}

// Pick returns the format of a source with the given name and head. The name
// counts only if no format recognises the head, and then picks who says what is wrong.
func (all Formats) Pick(name string, head []byte) *Format {
	if f := all.Detect(head); f.Sniff(head) {
		return f
	}
	return cmp.Or(all.named(name), all[0])
}

// named returns the format with the extension of a name, or nil.
func (all Formats) named(name string) *Format {
	name = strings.ToLower(name)
	for slices.Contains([]string{".gz", ".gzip", ".zst", ".zstd", ".bz2"}, path.Ext(name)) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	for _, f := range all {
		if slices.Contains(f.Extensions, path.Ext(name)) {
			return f
		}
	}
	return nil
}

// Claim reports whether a file's name has an extension of a format, and whether it has that or a Hint.
func (all Formats) Claim(name string) (surely, maybe bool) {
	hinted := func(f *Format) bool { return f.Hint != "" && strings.Contains(strings.ToLower(name), f.Hint) }
	surely = all.named(name) != nil
	return surely, surely || slices.ContainsFunc(all, hinted)
}

// String names the formats for a message.
func (all Formats) String() string {
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.Name
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}

package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/reproject"
)

// A row's tag is the index of its text in the batch, the pass over that text,
// and the feature's offset. So tags rise in the order in which features were given.
const (
	offsetBits  = source.OffsetBits
	passBits    = 3
	maxOffset   = 1<<offsetBits - 1
	maxContents = 1 << (64 - passBits - offsetBits)
)

// pass is one reading of a text. Chunks add to it one at a time, in order.
type pass struct {
	content *content
	tally
	tag        uint64
	idPrefix   func() []byte
	sourceName []byte
	wantedSRID int
	read       int64

	// rejected has a JSON line for each feature to quarantine, and examples the first few.
	rejected *source.Spool
	examples []job.QuarantinedFeature
	lines    feature.Lines
	keys     map[string]bool
	// numberIDs says that some id came as a number.
	numberIDs bool
	ids       []taggedID
	spared    spared
	// loadedBefore counts the features before history.from, and digests has one for each row of a resent content.
	loadedBefore int64
	digests      []uint64
	// sample is a row to look for in the written files. Its geometry is verified, if the format can do that.
	sample   atomic.Pointer[taggedRow]
	verified atomic.Int64
}

type taggedRow struct {
	row parquetrow.Row
	tag uint64
}

func (p *pass) close() {
	if p != nil {
		p.rejected.Close()
	}
}

// isEmpty is true of a collection with no features, which leaves nothing to load twice and needs no snapshot.
func (p *pass) isEmpty() bool { return p.rows+p.quarantined == 0 }

// tally is what reading a text, or a chunk of one, found.
type tally struct {
	rows, quarantined int64
	notes             job.IngestNotes
	// srid is that of the first row, and mixed says that another row's differs.
	srid  int
	mixed bool
	// misplaced counts the rejected features whose system, and not they, may be at fault. Customs are the stored rows' systems without an EPSG code.
	misplaced    int64
	whyMisplaced string
	customs      []crs.Custom
	reprojected  reproject.Report
	// outsize says that some geometry is very large.
	outsize bool
}

func (t *tally) add(other tally) {
	t.rows, t.quarantined = t.rows+other.rows, t.quarantined+other.quarantined
	t.notes.Add(other.notes)
	t.mixed, t.outsize = t.mixed || other.mixed, t.outsize || other.outsize
	t.noteSRID(other.srid)
	t.misplaced, t.whyMisplaced = t.misplaced+other.misplaced, cmp.Or(t.whyMisplaced, other.whyMisplaced)
	t.customs = withCustoms(t.customs, other.customs...)
	t.reprojected.Merge(other.reprojected)
}

func (t *tally) noteSRID(srid int) {
	if t.srid == 0 {
		t.srid = srid
	}
	t.mixed = t.mixed || srid != 0 && srid != t.srid
}

// scanAll reads contents on all cores. Formats take turns, since their scanners share the row makers.
func (b *batch) scanAll(ctx context.Context, contents []*content) error {
	for _, c := range contents {
		if c.fingerprints == nil {
			b.counters.toRead.Add(c.Size())
		}
	}
	for _, format := range formats {
		alike := among(contents, func(c *content) bool { return c.Format == format })
		if len(alike) > 0 && b.scanners[format] == nil {
			b.scanners[format] = format.NewScanner(len(b.makers))
		}
		err := parallel.Each(ctx, len(alike), len(b.makers), func(ctx context.Context, _, i int) error {
			c := alike[i]
			if err := b.scan(ctx, c); errors.Is(err, io.EOF) {
				c.refusal = source.StillChanging
			} else if err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// shareOfMemory is a share of what the ids of an upsert or an extract leave.
func (b *batch) shareOfMemory(share float64) int64 {
	if b.opts.Mode == job.Upsert || b.sync != nil {
		share /= 2
	}
	return int64(float64(b.env.Memory) * share)
}

// writerMemory leaves room for the programs that read the batch's formats, which take turns.
func (b *batch) writerMemory() int64 {
	programs := 0.0
	for _, c := range b.contents {
		programs = max(programs, c.Format.ProgramShare)
	}
	return b.shareOfMemory(1 - programs)
}

func (b *batch) scan(ctx context.Context, c *content) error {
	if c.refusal = c.tooLarge(); c.refusal != nil {
		return nil
	}
	input := &feature.Source{Name: c.Name, Bytes: c.Bytes(), Path: c.Path, Sides: c.Sides(), Encoding: b.opts.Encoding, Memory: b.shareOfMemory(cmp.Or(c.Format.ProgramShare, 1)), SpillDir: b.env.SpillDir,
		SRID: b.opts.SRID, SwapAxes: b.opts.SwapAxes, AllowPartial: b.opts.AllowPartial || c.fingerprints != nil,
		Layer: c.Layer(b.opts.Layer), GeometryColumn: b.opts.GeometryColumn, XColumn: b.opts.XColumn, YColumn: b.opts.YColumn,
		TableSRID: b.srid, IDProperty: b.opts.IDProperty, MaxExpansion: b.opts.MaxExpansion, DecimalMark: b.opts.DecimalMark}
	for {
		p := b.newPass(c)
		summary, err := b.scanners[c.Format].Scan(ctx, input, func(worker int) feature.Chunk { return b.chunkOf(worker, p) })
		p.lines = feature.Lines{}
		if errors.Is(err, feature.ErrScanAgain) {
			b.counters.toRead.Add(c.Size())
			continue
		}
		if errors.Is(err, crs.ErrNoPROJ) {
			err = &feature.Refusal{Reason: err.Error(), Postponed: true}
		}
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
			c.refusal = refusal
			return nil
		} else if err != nil {
			return err
		}
		p.notes.StaleBBoxes += summary.StaleBBoxes
		if len(p.examples) > 0 {
			maxBadShare := b.opts.MaxBadShare
			if c.file.retried != nil {
				maxBadShare = nil
			}
			c.refusal = checkBadShare(tally{rows: p.rows + p.loadedBefore, quarantined: p.quarantined}, p.examples[0], maxBadShare)
			c.refusal = cmp.Or(c.refusal, p.checkMisplaced(0))
		}
		return nil
	}
}

// newPass starts reading a content afresh. Rows of its earlier passes stay in the writer until Finish drops them by their tags.
func (b *batch) newPass(c *content) *pass {
	p := &pass{content: c, tag: uint64(c.index) << (passBits + offsetBits), wantedSRID: b.srid, keys: map[string]bool{}}
	if c.pass != nil {
		p.tag = c.pass.tag + 1<<offsetBits
		b.counters.ids.Add(-int64(len(c.pass.ids)))
		c.pass.close()
	}
	p.idPrefix, p.sourceName = sync.OnceValue(c.idPrefix), bytes.ToValidUTF8([]byte(c.Name), []byte("\ufffd"))
	p.lines.Text, p.rejected = c.Bytes(), source.NewSpool(b.env.SpillDir)
	c.pass = p
	return p
}

// chunkOf returns a worker's chunk for a pass.
func (b *batch) chunkOf(worker int, p *pass) feature.Chunk {
	if b.makers[worker] == nil {
		b.makers[worker] = &rowMaker{
			env: b.env, opts: b.opts, target: b.target, counters: &b.counters, builder: b.target.NewBuilder(), input: b.writer.NewInput(),
			mover:    reproject.Worker{Plans: b.target.plans},
			digester: b.target.newDigester(),
		}
		if b.sync != nil {
			b.makers[worker].sieve = b.sync.newSieve()
		}
	}
	m := b.makers[worker].start(p)
	if c := p.content; c.from == 0 && !c.resent && c.fingerprints == nil {
		return m
	}
	return &repeatFilter{maker: m, pass: p}
}

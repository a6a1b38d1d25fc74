package ingest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// A row's tag is the index of its text in the batch, the pass over that text,
// and the feature's offset. So tags rise in the order in which features were given.
const (
	offsetBits  = 40
	passBits    = 3
	maxOffset   = 1<<offsetBits - 1
	maxContents = 1 << (64 - passBits - offsetBits)
)

// pass is one reading of a text. Chunks add to it one at a time, in order.
type pass struct {
	*content
	tally
	tag        uint64
	idPrefix   func() []byte
	wantedSRID int
	read       int64

	// rejected has a JSON line for each feature to quarantine, and examples the first few.
	rejected *spool
	examples []job.QuarantinedFeature
	lines    feature.Lines
	keys     map[string]bool
	// numberIDs says that some id came as a number.
	numberIDs bool
	ids       []taggedID
	// witness is a row whose geometry was verified, to look for in the written files.
	witness  atomic.Pointer[witness]
	verified atomic.Int64
}

func (p *pass) close() {
	if p != nil {
		p.rejected.close()
	}
}

// rowMaker is one worker's feature.Chunk. It holds rows back until the chunk is accepted.
type rowMaker struct {
	*batch
	builder *parquetrow.Builder
	input   *datafile.Input
	// chunks counts those started.
	chunks int
	// credit is the bytes read since the last sample.
	credit int64

	pass      *pass
	tally     tally
	rows      []byte
	made      []madeRow
	rejected  []job.QuarantinedFeature
	keys      [][]byte
	numberIDs bool
	// sampleText is the source of the geometry of row sampleRow, unless that is negative.
	sampleText []byte
	sampleRow  int

	entries                    []parquetrow.Entry
	extra                      geojson.Extra
	extraText, members, idText []byte
}

type madeRow struct {
	end    int
	offset int64
}

func newRowMaker(b *batch) *rowMaker {
	return &rowMaker{batch: b, builder: b.target.NewBuilder(), input: b.writer.NewInput()}
}

func (m *rowMaker) start(p *pass) *rowMaker {
	m.chunks++
	m.pass, m.tally, m.sampleRow, m.numberIDs = p, tally{}, -1, false
	m.rows, m.made, m.rejected, m.keys = m.rows[:0], m.made[:0], m.rejected[:0], m.keys[:0]
	return m
}

// The independent parser is some forty times slower than ours, so it checks the start of
// every text, and after that one byte in sampleRate. It never gets more than maxSample at once.
const (
	sampleRate = 1000
	sampleHead = 32 << 10
	maxSample  = 1 << 20
)

// Add turns a feature into a row, or notes it for the quarantine.
func (m *rowMaker) Add(f *feature.Feature) {
	srid, problem := cmp.Or(f.SRID, geometry.WGS84), f.Problem
	if problem == "" {
		problem = m.build(f, srid)
	}
	if problem != "" {
		m.rejected = append(m.rejected, job.QuarantinedFeature{
			Feature: int64(len(m.made) + len(m.rejected) + 1), Offset: f.Offset, Size: f.Size, SRID: f.SRID, Reason: problem,
		})
		return
	}
	m.credit += f.Size
	if size := int64(len(f.RawGeometry)); m.sampleRow < 0 && f.Repairs == 0 && size > 0 && size <= maxSample &&
		(f.Offset < sampleHead || m.credit >= size*sampleRate) {
		m.sampleText, m.sampleRow, m.credit = append(m.sampleText[:0], f.RawGeometry...), len(m.made), 0
	}
	m.made = append(m.made, madeRow{len(m.rows), f.Offset})
	m.tally.noteSRID(srid)
	m.note(f, srid)
	if len(f.WKB) > keptBuffer {
		m.builder.Reset()
		m.tally.outsize = true
	}
}

// keptBuffer is the most that a worker keeps from one chunk to the next.
const keptBuffer = 8 << 20

func (m *rowMaker) row(i int) parquetrow.Row {
	if i == 0 {
		return m.rows[:m.made[0].end]
	}
	return m.rows[m.made[i-1].end:m.made[i].end]
}

// Accept adds the chunk's findings to its pass.
func (m *rowMaker) Accept(before, end int64) error {
	p := m.pass
	m.tally.rows, m.tally.quarantined = int64(len(m.made)), int64(len(m.rejected))
	p.add(m.tally)
	p.numberIDs = p.numberIDs || m.numberIDs
	for _, key := range m.keys {
		if len(p.keys) < maxKnownKeys && !p.keys[string(key)] {
			p.keys[string(key)] = true
		}
	}
	m.env.Report(job.Progress{Stage: "read", Done: m.done.Add(end - p.read), Total: m.toRead.Load(), Unit: job.Bytes})
	p.read = end
	if m.opts.Mode == job.Upsert {
		if err := m.holdIDs(len(m.made)); err != nil {
			return err
		}
		for i, made := range m.made {
			id, _ := m.target.ID.Bytes(m.row(i))
			p.ids = append(p.ids, tagID(id, p.tag|uint64(made.offset)))
		}
	}
	return m.acceptRejected(before)
}

func (m *rowMaker) acceptRejected(before int64) (err error) {
	if len(m.rejected) == 0 {
		return nil
	}
	p := m.pass
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, feature := range m.rejected {
		feature.Feature, feature.Source, feature.Time = feature.Feature+before, p.name, m.started
		if feature.Line, err = p.lines.At(feature.Offset); err != nil {
			return err
		}
		if err := encoder.Encode(feature); err != nil {
			return err
		}
		if len(p.examples) < shownExamples {
			p.examples = append(p.examples, p.atOrigin(feature))
		}
	}
	_, err = p.rejected.Write(lines.Bytes())
	return err
}

// Deliver checks the chunk's sample and hands its rows to the writer.
func (m *rowMaker) Deliver() error {
	if m.sampleRow >= 0 {
		if err := m.verifySample(); err != nil {
			return err
		}
	}
	if !m.env.DryRun {
		if err := m.handOver(); err != nil {
			return err
		}
	}
	if cap(m.rows) > keptBuffer {
		m.rows, m.entries, m.extra, m.extraText, m.builder = nil, nil, geojson.Extra{}, nil, m.target.NewBuilder()
	}
	return nil
}

func (m *rowMaker) handOver() error {
	var rows [64]parquetrow.Row
	var tags [len(rows)]uint64
	for first := 0; first < len(m.made); first += len(rows) {
		n := min(len(rows), len(m.made)-first)
		for i := range n {
			rows[i], tags[i] = m.row(first+i), m.pass.tag|uint64(m.made[first+i].offset)
		}
		if err := m.input.Add(rows[:n], tags[:n]); err != nil {
			return err
		}
	}
	return nil
}

func (m *rowMaker) verifySample() error {
	row, offset := m.row(m.sampleRow), m.made[m.sampleRow].offset
	stored, err := m.target.WKB(row)
	if err == nil {
		err = geojson.Format.Verify(m.sampleText, stored, m.opts.SwapAxes)
	}
	if errors.Is(err, feature.ErrUnverifiable) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the feature at byte offset %d: %w. Nothing was committed; please report this as a bug", offset, err)
	}
	m.pass.verified.Add(1)
	if m.pass.witness.Load() == nil && len(row) <= maxSample {
		m.pass.witness.Store(&witness{bytes.Clone(row), m.pass.tag | uint64(offset)})
	}
	return nil
}

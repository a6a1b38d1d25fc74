package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/reproject"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// rowMaker is one worker's feature.Chunk. It holds rows back until the chunk is accepted.
type rowMaker struct {
	env      job.Env
	opts     job.IngestOptions
	target   *target
	counters *counters
	builder  *parquetrow.Builder
	input    *datafile.Input
	digester *tabledef.Digester
	// sieve is set for an extract.
	sieve *sieve
	// chunks counts those started.
	chunks int
	// credit is the bytes read since the last sample.
	credit int64

	pass     *pass
	tally    tally
	rows     []byte
	made     []madeRow
	rejected []job.QuarantinedFeature
	// rejectErr is a failure to keep a rejected feature, which Accept returns.
	rejectErr error
	keys      [][]byte
	numberIDs bool
	spared    spared
	// sampleText is the source of the geometry of row sampleRow, unless that is negative.
	// sampleWKB is what that was read as, if the row holds it reprojected.
	sampleText, sampleWKB []byte
	sampleRow             int

	// reaches has what the systems that were met can mean.
	reaches crs.Reaches
	mover   reproject.Worker
	// moved is the current feature once it is reprojected, and operation says how.
	moved     feature.Feature
	operation *reproject.Operation
	checker   geojson.Checker

	entries                    mapEntries
	extra                      geojson.Extra
	extraText, members, idText []byte
}

type madeRow struct {
	end    int
	offset int64
	// known marks a row of an extract that the table has already.
	known bool
}

func (m *rowMaker) start(p *pass) *rowMaker {
	m.chunks++
	m.entries.settled = 0 // Each chunk notes its keys.
	m.pass, m.tally, m.sampleRow, m.numberIDs, m.rejectErr = p, tally{}, -1, false, nil
	m.spared = spared{ids: m.spared.ids[:0]}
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
func (m *rowMaker) Add(source *feature.Feature) {
	f, srid, problem := m.place(source)
	if problem == "" {
		problem = m.build(f, srid)
	}
	if problem != "" {
		if m.sieve != nil {
			m.spare(f)
		}
		m.rejectInItsSystem(source, problem)
		return
	}
	m.credit += f.Size
	if size := int64(len(f.RawGeometry)); m.sampleRow < 0 && f.Repairs == 0 && size > 0 && size <= maxSample &&
		(f.Offset < sampleHead || m.credit >= size*sampleRate) {
		m.sampleText, m.sampleRow, m.credit = append(m.sampleText[:0], f.RawGeometry...), len(m.made), 0
		if m.sampleWKB = m.sampleWKB[:0]; f != source {
			m.sampleWKB = append(m.sampleWKB, source.WKB...)
		}
	}
	m.made = append(m.made, madeRow{end: len(m.rows), offset: f.Offset})
	if i := len(m.made) - 1; m.sieve != nil {
		m.sieve.note(i, m.row(i), m.pass.tag|uint64(f.Offset))
	}
	m.notePlace(f, srid)
	m.note(f, srid)
	if len(f.WKB) > keptBuffer {
		m.builder.Reset()
		m.moved = feature.Feature{}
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
func (m *rowMaker) Accept(before, done int64) error {
	p := m.pass
	m.tally.rows, m.tally.quarantined = int64(len(m.made)), int64(len(m.rejected))
	p.add(m.tally)
	p.numberIDs = p.numberIDs || m.numberIDs
	p.spared.signs, p.spared.all = append(p.spared.signs, m.spared.signs...), p.spared.all || m.spared.all
	for _, key := range m.keys {
		if len(p.keys) < maxKnownKeys && !p.keys[string(key)] {
			p.keys[string(key)] = true
		}
	}
	m.env.Report(job.Progress{Stage: "read", Done: m.counters.done.Add(done - p.read), Total: m.counters.toRead.Load(), Unit: job.Bytes})
	p.read = done
	if m.opts.Mode == job.Upsert {
		if m.counters.ids.Add(int64(len(m.made))) > maxIDs(m.env) {
			return errTooManyIDs
		}
		for i, made := range m.made {
			id, _ := m.target.ID.Bytes(m.row(i))
			p.ids = append(p.ids, tagID(id, p.tag|uint64(made.offset)))
		}
	}
	if err := m.acceptRejected(before); err != nil {
		return err
	}
	if refusal := p.checkMisplaced(misplacedLead); refusal != nil {
		return refusal
	}
	return nil
}

// Deliver checks the chunk's sample and hands its rows to the writer.
func (m *rowMaker) Deliver() error {
	if m.sieve != nil {
		if err := m.sieve.addFeatures(m); err != nil {
			return err
		}
		if i := slices.IndexFunc(m.made, func(made madeRow) bool { return !made.known }); i >= 0 {
			m.keepSample(i)
		}
	}
	if m.pass.content.Format.Verify == nil && len(m.made) > 0 {
		m.keepSample(0)
	} else if m.sampleRow >= 0 {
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
		m.rows, m.entries, m.extra, m.extraText, m.builder = nil, mapEntries{}, geojson.Extra{}, nil, m.target.NewBuilder()
	}
	return nil
}

func (m *rowMaker) handOver() error {
	var rows [64]parquetrow.Row
	var tags [len(rows)]uint64
	for i := 0; i < len(m.made); {
		n := 0
		for ; i < len(m.made) && n < len(rows); i++ {
			if !m.made[i].known {
				rows[n], tags[n] = m.row(i), m.pass.tag|uint64(m.made[i].offset)
				n++
			}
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
	if len(m.sampleWKB) > 0 {
		stored = m.sampleWKB
	}
	if err == nil {
		err = m.pass.content.Format.Verify(m.sampleText, stored, m.opts.SwapAxes)
	}
	if errors.Is(err, feature.ErrUnverifiable) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the feature at byte offset %d: %w. Nothing was committed; please report this as a bug", offset, err)
	}
	m.pass.verified.Add(1)
	m.keepSample(m.sampleRow)
	return nil
}

func (m *rowMaker) keepSample(i int) {
	if row := m.row(i); m.pass.sample.Load() == nil && !m.made[i].known && len(row) <= maxSample {
		m.pass.sample.Store(&taggedRow{bytes.Clone(row), m.pass.tag | uint64(m.made[i].offset)})
	}
}

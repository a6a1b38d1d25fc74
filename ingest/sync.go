package ingest

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/filter"
	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pairing"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// syncer makes one version of a table equal to an extract, in the modes sync and replace. It takes
// a record of each row of the table and then of each feature, and pairs them by id, or in a replace by content.
type syncer struct {
	env     job.Env
	opts    job.IngestOptions
	target  *target
	extract *extract
	// last is the extract that the table had before in this scope, and outdated says why this one is not newer.
	last     applied
	outdated string
	// scope is nil for the whole table.
	scope *filter.Filter
	files []*manifest.File
	// live counts the rows of each file that was read.
	live []atomic.Int64

	pairs *pairing.Pairer
	known *digestSet
	difference
}

// What a record stands for. Its place is a row's file and position, or else a feature's tag.
const (
	rowInScope = iota
	// A row outside the scope is never removed, but gives way to a feature of its id.
	rowOutside
	// A known feature equals some row, and the writer has not got it.
	knownFeature
	newFeature
	quarantinedFeature
)

// positionBits hold a row's position in its file.
const positionBits = 40

func newSyncer(ctx context.Context, env job.Env, opts job.IngestOptions, t *target, e *extract) (_ *syncer, err error) {
	s := &syncer{env: env, opts: opts, target: t, extract: e}
	if !t.isDraft {
		if s.files, err = t.Table.Files(ctx); err != nil {
			return nil, err
		}
	}
	condition, err := syntax.Parse(opts.Where)
	if err != nil {
		return nil, err
	}
	if opts.Mode == job.Replace && t.dayGiven {
		condition = syntax.And(condition, syntax.In(tabledef.PartitionDate, opts.PartitionDay()))
	}
	if s.scope, err = filter.Bind(ctx, condition, t.Dataset, s.files, env.Budget().Part(4)); err != nil {
		return nil, err
	}
	s.live, s.pairs = make([]atomic.Int64, len(s.files)), pairing.New(env.Budget().Part(6))
	return s, nil
}

func (s *syncer) close() {
	if s != nil {
		s.pairs.Close()
		s.known.close()
	}
}

// readTable takes the records of the table's rows. Of files outside the scope it needs the ids at most.
func (s *syncer) readTable(ctx context.Context) (err error) {
	var inside, outside []*manifest.File
	numbers := make(map[*manifest.File]int, len(s.files))
	for i, f := range s.files {
		if numbers[f] = i; !s.scope.RulesOutFile(f) {
			inside = append(inside, f)
		} else if s.opts.Mode == job.Sync {
			outside = append(outside, f)
		}
	}
	if s.known, err = newDigestSet(datafile.RowsIn(inside), s.env.Memory/3); err != nil {
		return err
	}
	sieves := make([]*sieve, parallel.Workers())
	for i := range sieves {
		sieves[i] = s.newSieve()
	}
	var done atomic.Int64
	total := datafile.RowsIn(inside) + datafile.RowsIn(outside)
	scan := func(files []*manifest.File, leaves []*parquetrow.Leaf, mayBeInScope bool) error {
		options := datafile.ScanOptions{Only: leaves, Budget: s.env.Budget().Part(4)}
		_, err := s.target.Scan(ctx, files, options, func(worker int, b *datafile.Batch) error {
			number := numbers[b.File]
			s.live[number].Add(int64(len(b.Rows)))
			s.env.Report(job.Progress{Stage: "compare", Done: done.Add(int64(len(b.Rows))), Total: total, Unit: job.Rows})
			return sieves[worker].addRows(b, uint64(number)<<positionBits, mayBeInScope)
		})
		return err
	}
	err = scan(inside, slices.Concat(sieves[0].digester.Leaves(), s.scope.Leaves()), true)
	if err == nil && len(outside) > 0 {
		err = scan(outside, []*parquetrow.Leaf{s.target.ID}, false)
	}
	if err != nil {
		return fmt.Errorf("read the table, to compare it with the extract: %w", err)
	}
	return nil
}

// sieve turns one goroutine's rows or features into records.
type sieve struct {
	*syncer
	input    *pairing.Input
	builder  *parquetrow.Builder
	digester *tabledef.Digester
	// withoutID serves the rows of a replace whose ids were derived, and so differ from one extract to the next.
	withoutID *tabledef.Digester
	// digests are those of the batch or chunk in hand, and keys what its features are paired by.
	digests, keys []xxh3.Uint128
}

func (s *syncer) newSieve() *sieve {
	v := &sieve{syncer: s, input: s.pairs.NewInput(), builder: s.target.NewBuilder(), digester: s.target.newDigester()}
	if s.opts.Mode == job.Replace && s.opts.IDProperty == "" && s.target.ID != nil {
		v.withoutID = s.target.newDigester(s.target.ID)
	}
	return v
}

func (v *sieve) digest(row parquetrow.Row) xxh3.Uint128 {
	if v.withoutID != nil {
		if id, _ := v.target.ID.Bytes(row); tabledef.IsDerivedID(id, row, v.target.extra) {
			return v.withoutID.Of(row)
		}
	}
	return v.digester.Of(row)
}

// key is what a row is paired by. One without an id equals no other.
func (v *sieve) key(row parquetrow.Row, digest xxh3.Uint128, place uint64) xxh3.Uint128 {
	if v.opts.Mode != job.Sync {
		return digest
	}
	if id, given := v.target.ID.Bytes(row); given {
		return xxh3.Hash128(id)
	}
	return xxh3.Hash128Seed(nil, place+1)
}

func (v *sieve) addRows(b *datafile.Batch, file uint64, mayBeInScope bool) error {
	v.digests = v.digests[:0]
	for i, row := range b.Rows {
		digest, mark := xxh3.Uint128{}, uint8(rowOutside)
		if mayBeInScope && v.scope.Matches(row) {
			digest, mark = v.digest(v.target.filled(v.builder, row)), rowInScope
			v.digests = append(v.digests, digest)
		} else if v.opts.Mode == job.Replace {
			continue
		}
		place := file | uint64(b.Positions[i])
		if err := v.input.Add(pairing.NewRecord(v.key(row, digest, place), digest.Lo, place, mark)); err != nil {
			return err
		}
	}
	v.known.add(v.digests)
	return nil
}

// note hashes the ith row of a chunk while it is in the processor's cache.
func (v *sieve) note(i int, row parquetrow.Row, tag uint64) {
	digest := v.digest(row)
	v.digests, v.keys = append(v.digests[:i], digest), append(v.keys[:i], v.key(row, digest, tag))
}

// addFeatures takes the records of a chunk, and marks the rows that the table has already.
func (v *sieve) addFeatures(m *rowMaker) error {
	v.digests = v.digests[:len(m.made)]
	v.known.warm(v.digests)
	for i, digest := range v.digests {
		made, mark := &m.made[i], uint8(newFeature)
		if made.known = v.known.take(digest); made.known {
			mark = knownFeature
		}
		if err := v.input.Add(pairing.NewRecord(v.keys[i], digest.Lo, m.pass.tag|uint64(made.offset), mark)); err != nil {
			return err
		}
	}
	for _, id := range m.spared.ids {
		if err := v.input.Add(pairing.NewRecord(id, 0, m.pass.tag, quarantinedFeature)); err != nil {
			return err
		}
	}
	return nil
}

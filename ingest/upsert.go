package ingest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// bytesPerID is the heap that an upsert needs for each of its features.
const bytesPerID = 108

// errTooManyIDs makes a batch split. An upsert's ids get half of the job's memory.
var errTooManyIDs = errors.New("too many ids")

func maxIDs(env job.Env) int64 { return env.Memory / 2 / bytesPerID }

type taggedID struct {
	id xxh3.Uint128
	// probe is the id's hash in Bloom filters.
	probe, tag uint64
}

func tagID(id []byte, tag uint64) taggedID {
	return taggedID{xxh3.Hash128(id), parquetrow.BloomHash(id), tag}
}

// upsert deletes the table's rows of a batch's ids, by position: PyIceberg cannot apply equality deletes.
type upsert struct {
	env    job.Env
	target *target
	// latest has the tag of the last occurrence of each id.
	latest map[xxh3.Uint128]uint64
	old    *oldIDs
	// lookup is nil where an id may be stored in another spelling.
	lookup *parquetrow.Lookup
	// added are the batch's data files, once written.
	added []*manifest.File
	// matches has the positions of the ids in each file searched so far. Files never change, so each is searched once.
	matches map[string][]int64
	// replaced counts the rows that the latest attempt deletes.
	replaced int64
}

func newUpsert(b *batch, contents []*content) *upsert {
	u := &upsert{env: b.env, target: b.target, latest: make(map[xxh3.Uint128]uint64, b.counters.ids.Load()), matches: map[string][]int64{}}
	u.old = newOldIDs(b, contents, b.target.ledger.Migrated())
	if u.old == nil {
		u.lookup = parquetrow.NewLookup(b.target.ID)
	}
	for _, c := range contents {
		for _, tagged := range c.pass.ids {
			u.latest[tagged.id] = tagged.tag
			u.lookup.Add(tagged.probe)
		}
		c.pass.ids = nil
	}
	return u
}

func (u *upsert) isLatest(tag uint64, row parquetrow.Row) bool {
	id, _ := u.target.ID.Bytes(row)
	return u.latest[xxh3.Hash128(id)] == tag
}

func (u *upsert) has(id []byte) bool {
	if id == nil {
		return false
	}
	_, found := u.latest[xxh3.Hash128(id)]
	return found
}

// mayHoldIDs rules out the files in buckets of the id to which the batch adds nothing.
func (u *upsert) mayHoldIDs() func(*manifest.File) bool {
	spec := u.target.Table.Metadata().PartitionSpec()
	for i := range spec.NumFields() {
		if _, void := spec.Field(i).Transform.(iceberg.VoidTransform); void || spec.Field(i).SourceID() != u.target.ID.ID || u.added == nil || u.old != nil {
			continue
		}
		var values [][]byte
		for _, f := range u.added {
			values = append(values, f.Partition[i])
		}
		slices.SortFunc(values, bytes.Compare)
		return func(f *manifest.File) bool {
			if f.SpecID != spec.ID() {
				return true
			}
			_, found := slices.BinarySearchFunc(values, f.Partition[i], bytes.Compare)
			return found
		}
	}
	return func(*manifest.File) bool { return true }
}

// plan finds the live rows of the batch's ids in one version of the table.
func (u *upsert) plan(ctx context.Context, t *lake.Table) (positions map[*manifest.File][]int64, rows int64, err error) {
	files, err := t.Files(ctx)
	if err != nil {
		return nil, 0, err
	}
	mayHold := u.mayHoldIDs()
	unsearched := slices.DeleteFunc(slices.Clone(files), func(f *manifest.File) bool {
		_, searched := u.matches[f.Path]
		return searched || !mayHold(f)
	})
	var mu sync.Mutex
	found := map[string][]int64{}
	options := datafile.ScanOptions{Only: u.old.leaves(u.target.ID), Lookup: u.lookup, Budget: u.env.Budget().Part(4)}
	_, err = u.target.Scan(ctx, unsearched, options, func(_ int, b *datafile.Batch) error {
		var hits []int64
		for i, row := range b.Rows {
			if id, given := u.target.ID.Bytes(row); given && (u.has(id) || u.has(u.old.respell(row))) {
				hits = append(hits, b.Positions[i])
			}
		}
		mu.Lock()
		defer mu.Unlock()
		found[b.File.Path] = append(found[b.File.Path], hits...)
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	for _, f := range unsearched {
		slices.Sort(found[f.Path])
		u.matches[f.Path] = found[f.Path]
	}
	positions = map[*manifest.File][]int64{}
	for _, f := range files {
		if hits := u.matches[f.Path]; len(hits) > 0 {
			positions[f], rows = hits, rows+int64(len(hits))
		}
	}
	return positions, rows, nil
}

// commit adds the deletes to an append, and plans them again whenever another writer
// moves a row of one of the ids or adds one.
func (u *upsert) commit(ctx context.Context, appended lake.Change) error {
	u.added = appended.Add
	t := u.target.Table
	for attempt := 1; ; attempt++ {
		var err error
		if t, err = t.Reload(ctx); err != nil {
			return err
		}
		if err = u.attempt(ctx, t, appended); !errors.Is(err, lake.ErrConflict) || attempt == maxAttempts {
			return err
		}
	}
}

func (u *upsert) attempt(ctx context.Context, t *lake.Table, change lake.Change) error {
	positions, rows, err := u.plan(ctx, t)
	if err != nil {
		return err
	}
	planned := map[string]bool{}
	for f, hits := range positions {
		change.Operation, planned[f.Path] = table.OpOverwrite, true
		if int64(len(hits)) == f.Rows {
			change.Remove = append(change.Remove, f)
			delete(positions, f)
		} else {
			change.Touch = append(change.Touch, f)
		}
	}
	// Deletes take the partition specs and the format version of the table as it is now.
	deletes, err := u.target.At(t).WriteDeletes(ctx, positions)
	if err != nil {
		return err
	}
	prepare := change.Prepare
	change.Add = slices.Concat(change.Add, deletes)
	change.Prepare = func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		if fresh.MetadataLocation() != t.MetadataLocation() {
			now, _, err := u.plan(ctx, fresh)
			if err != nil {
				return nil, err
			}
			for f := range now {
				if !planned[f.Path] {
					return nil, lake.ErrConflict
				}
			}
		}
		return prepare(ctx, fresh)
	}
	_, err = t.Commit(ctx, change)
	if err != nil && !errors.Is(err, catalog.ErrUnknownOutcome) {
		t.Discard(ctx, deletes)
	}
	u.replaced = rows
	return err
}

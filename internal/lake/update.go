package lake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// proposal is one attempt to change a table's metadata.
type proposal struct {
	requirements []tablemeta.Requirement
	updates      []tablemeta.Update
	// landed reports whether a later version holds this very change.
	landed func(*tablemeta.Metadata) bool
}

const (
	// commitPatience is how long a commit competes with other writers.
	commitPatience = 10 * time.Minute
	maxBackoff     = 250 * time.Millisecond
)

// update is the one loop that changes metadata. It asks propose for a change to
// the current version until the catalog takes one. A nil proposal changes nothing.
func (t *Table) update(ctx context.Context, propose func(fresh *Table) (*proposal, error)) (*Table, error) {
	if t.Metadata().IsView() {
		return nil, fmt.Errorf("commit to %s: %w", t.name, errPinned)
	}
	propose = unlessForked(ctx, propose)
	fresh, err := t.Reload(ctx)
	deadline := time.Now().Add(commitPatience)
	for backoff := 2 * time.Millisecond; err == nil; backoff = min(2*backoff, maxBackoff) {
		var p *proposal
		if p, err = propose(fresh); errors.Is(err, catalog.ErrStale) && time.Now().Before(deadline) {
			fresh, err = fresh.Reload(ctx)
			continue
		}
		if err != nil {
			break
		}
		if p == nil {
			return fresh, nil
		}
		p.requirements = append(p.requirements, fresh.Metadata().SameTable())
		var next *catalog.Version
		if next, err = t.catalog.Commit(ctx, t.name, fresh.version, p.requirements, p.updates); err == nil {
			return fresh.afterCommit(ctx, next), nil
		}
		unknown := errors.Is(err, catalog.ErrUnknownOutcome)
		if !unknown && !errors.Is(err, catalog.ErrStale) {
			break
		}
		// Look after a refusal too: a proxy or client may have sent the request twice.
		time.Sleep(rand.N(backoff))
		current, lookupErr := fresh.reloadWithRetries(ctx)
		switch {
		case lookupErr == nil && p.landed(current.Metadata()):
			return fresh.afterCommit(ctx, current.version), nil
		case unknown:
		case lookupErr != nil:
			err = fmt.Errorf("%w: %w", catalog.ErrUnknownOutcome, lookupErr)
		case time.Now().Before(deadline):
			fresh, err = current, ctx.Err()
		}
	}
	return nil, fmt.Errorf("commit to %s: %w", t.name, err)
}

// reloadWithRetries is a Reload that outlasts a short outage and the job's cancellation.
func (t *Table) reloadWithRetries(ctx context.Context) (current *Table, err error) {
	ctx, cancel := catalog.Linger(ctx)
	defer cancel()
	err = catalog.Persist(ctx, func() (err error) {
		current, err = t.Reload(ctx)
		return err
	})
	return current, err
}

// afterCommit finishes a commit. Where the table asks for it, the writer that
// pushed versions out of the metadata log deletes them, as in other engines.
func (t *Table) afterCommit(ctx context.Context, next *catalog.Version) *Table {
	if next.Metadata.Properties().GetBool(tablemeta.MetadataDeleteAfterCommitEnabledKey, false) {
		dropped := map[string]bool{}
		for _, entry := range t.Metadata().PreviousFiles() {
			dropped[entry.MetadataFile] = true
		}
		for _, entry := range next.Metadata.PreviousFiles() {
			delete(dropped, entry.MetadataFile)
		}
		delete(dropped, next.Location)
		storage.Discard(ctx, next.Storage, slices.Collect(maps.Keys(dropped))...)
	}
	return t.at(next)
}

// Evolve commits changes to the schema, partition spec, properties or format version.
// It calls change again if another writer commits first.
func (t *Table) Evolve(ctx context.Context, change func(tx *tablemeta.Transaction) error) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		tx := fresh.Metadata().NewTransaction()
		if err := change(tx); err != nil {
			return nil, err
		}
		return fresh.proposeUpdates(tx.Requirements(), tx.Updates())
	})
}

// SetRef points a branch or tag at a snapshot. For main, that is a rollback.
func (t *Table) SetRef(ctx context.Context, name string, ref tablemeta.SnapshotRef) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		return fresh.proposeUpdates([]tablemeta.Requirement{fresh.Metadata().SameRef(name)}, []tablemeta.Update{tablemeta.SetRef(name, ref)})
	})
}

// proposeUpdates proposes updates that have landed when the table looks as they would leave it.
func (t *Table) proposeUpdates(requirements []tablemeta.Requirement, updates []tablemeta.Update) (*proposal, error) {
	want, err := t.Metadata().Apply("", updates...)
	if err != nil || sameDefinition(t.Metadata(), want) {
		return nil, err
	}
	return &proposal{requirements, updates, func(got *tablemeta.Metadata) bool { return sameDefinition(got, want) }}, nil
}

func sameDefinition(a, b *tablemeta.Metadata) bool {
	return a.Version() == b.Version() && a.Location() == b.Location() && a.CurrentSchema().ID == b.CurrentSchema().ID &&
		a.CurrentSchema().Equals(b.CurrentSchema()) && a.PartitionSpec().Equals(b.PartitionSpec()) && a.SortOrder().ID == b.SortOrder().ID &&
		maps.Equal(a.Properties(), b.Properties()) && maps.EqualFunc(a.Refs(), b.Refs(), tablemeta.SnapshotRef.Equals)
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}

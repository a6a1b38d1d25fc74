package lake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/storage"
)

// proposal is one attempt to change a table's metadata.
type proposal struct {
	requirements []table.Requirement
	updates      []table.Update
	// landed reports whether a later version holds this very change.
	landed func(table.Metadata) bool
}

const (
	// commitPatience is how long a commit competes with other writers.
	commitPatience = 10 * time.Minute
	maxBackoff     = 250 * time.Millisecond
)

// update is the one loop that changes metadata. It asks propose for a change to
// the current version until the catalog takes one. A nil proposal changes nothing.
func (t *Table) update(ctx context.Context, propose func(fresh *Table) (*proposal, error)) (*Table, error) {
	if _, isView := t.Metadata().(pinned); isView {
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
		p.requirements = append(p.requirements, table.AssertTableUUID(fresh.Metadata().TableUUID()))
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
	if next.Metadata.Properties().GetBool(table.MetadataDeleteAfterCommitEnabledKey, false) {
		dropped := map[string]bool{}
		for entry := range t.Metadata().PreviousFiles() {
			dropped[entry.MetadataFile] = true
		}
		for entry := range next.Metadata.PreviousFiles() {
			delete(dropped, entry.MetadataFile)
		}
		delete(dropped, next.Location)
		storage.Discard(ctx, next.Storage, slices.Collect(maps.Keys(dropped))...)
	}
	return t.at(next)
}

// Evolve commits changes to the schema, partition spec, sort order, properties,
// references or format version. It calls change again if another writer commits
// first. The transaction cannot reach storage: snapshots go through Commit.
func (t *Table) Evolve(ctx context.Context, change func(tx *table.Transaction) error) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		noStorage := func(context.Context) (iceio.IO, error) { return nil, errors.New("Evolve cannot change files") }
		tx := table.New(strings.Split(t.name, "."), fresh.Metadata(), fresh.MetadataLocation(), noStorage, nil).NewTransaction()
		if err := change(tx); err != nil {
			return nil, err
		}
		staged, err := tx.TableCommit()
		if err != nil {
			return nil, err
		}
		return fresh.proposeUpdates(staged.Requirements, staged.Updates)
	})
}

// SetRef points a branch or tag at a snapshot. For main, that is a rollback.
func (t *Table) SetRef(ctx context.Context, name string, ref table.SnapshotRef) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		return fresh.proposeUpdates([]table.Requirement{fresh.refUnchanged(name)}, []table.Update{setRef(name, ref)})
	})
}

// proposeUpdates proposes updates that have landed when the table looks as they would leave it.
func (t *Table) proposeUpdates(requirements []table.Requirement, updates []table.Update) (*proposal, error) {
	want, err := table.UpdateTableMetadata(t.Metadata(), updates, "")
	if err != nil || sameDefinition(t.Metadata(), want) {
		return nil, err
	}
	return &proposal{requirements, updates, func(got table.Metadata) bool { return sameDefinition(got, want) }}, nil
}

func sameDefinition(a, b table.Metadata) bool {
	return a.Version() == b.Version() && a.Location() == b.Location() && a.CurrentSchema().ID == b.CurrentSchema().ID &&
		a.CurrentSchema().Equals(b.CurrentSchema()) && a.PartitionSpec().Equals(b.PartitionSpec()) && a.SortOrder().Equals(b.SortOrder()) &&
		maps.Equal(a.Properties(), b.Properties()) && reflect.DeepEqual(maps.Collect(a.Refs()), maps.Collect(b.Refs()))
}

func (t *Table) refUnchanged(name string) table.Requirement {
	if head := t.Metadata().SnapshotByName(name); head != nil {
		return table.AssertRefSnapshotID(name, &head.SnapshotID)
	}
	return table.AssertRefSnapshotID(name, nil)
}

func setRef(name string, ref table.SnapshotRef) table.Update {
	return table.NewSetSnapshotRefUpdate(name, ref.SnapshotID, ref.SnapshotRefType,
		orZero(ref.MaxRefAgeMs), orZero(ref.MaxSnapshotAgeMs), orZero(ref.MinSnapshotsToKeep))
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}

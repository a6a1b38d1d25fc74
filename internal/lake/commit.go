package lake

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// ErrConflict means that another writer changed what a commit builds on. Plan again.
var ErrConflict = fault.Errorf(fault.Transient, "another writer changed the same files")

// Change is what one snapshot does to the main branch.
type Change struct {
	// Operation is append, replace, overwrite or delete.
	Operation tablemeta.Operation
	// Add has new data files, delete files and deletion vectors. A vector replaces its data file's old one.
	Add []*manifest.File
	// Remove has data files exactly as Files returned them. The commit fails
	// with ErrConflict if one is gone or its deletes have changed.
	Remove []*manifest.File
	// Touch has the data files that added deletes point into, and is checked like Remove.
	Touch []*manifest.File
	// Merge has data files whose Deletes are all repeated in the added ones, and so no longer count for them.
	// It is checked like Remove, except that equality deletes made meanwhile stay and are no conflict.
	Merge   []*manifest.File
	Summary map[string]string
	// Scrub leaves no bounds of a removed file in the snapshot's manifests, whichever commit removed it.
	Scrub bool
	// Prepare, if set, runs before every attempt with the very metadata that the attempt commits on.
	// It returns table properties to set in the same commit ("" removes one), or an error to stop.
	Prepare func(ctx context.Context, fresh *Table) (iceberg.Properties, error)
}

// Commit adds a snapshot. Concurrent appends never fail it, and concurrent
// equality deletes apply to the files of a replace. Delete files that the change leaves
// dead are dropped with it. After any error but ErrUnknownOutcome the change
// has not landed, and the caller may Discard its new files.
func (t *Table) Commit(ctx context.Context, change Change) (*Table, error) {
	if err := change.check(t.Metadata().Version()); err != nil {
		return nil, fmt.Errorf("commit to %s: %w", t.name, err)
	}
	return newCommit(t, change).run(ctx)
}

func (c Change) check(formatVersion int) error {
	if !slices.Contains([]tablemeta.Operation{tablemeta.OpAppend, tablemeta.OpReplace, tablemeta.OpOverwrite, tablemeta.OpDelete}, c.Operation) {
		return fmt.Errorf("unknown operation %q", c.Operation)
	}
	seen := map[manifest.FileID]bool{}
	for _, file := range slices.Concat(c.Remove, c.Add) {
		if seen[file.ID()] {
			return fmt.Errorf("the change names %s twice", file.Path)
		}
		seen[file.ID()] = true
	}
	if c.Operation == tablemeta.OpAppend && (len(c.Remove) > 0 || c.addsDeletes()) {
		return errors.New("an append can only add data files")
	}
	for _, file := range c.Add {
		if !file.IsData() && formatVersion == 1 || file.Content == iceberg.EntryContentPosDeletes && file.IsVector() != (formatVersion >= 3) {
			return fmt.Errorf("format %d does not allow the delete file %s", formatVersion, file.Path)
		}
	}
	return nil
}

func (c Change) addsDeletes() bool {
	return slices.ContainsFunc(c.Add, func(f *manifest.File) bool { return !f.IsData() })
}

// commit carries a change through its attempts.
type commit struct {
	Change
	// planned is the version on which the caller chose the change.
	planned     *Table
	operationID string
	snapshotID  int64
	// keptSequence is the data sequence number of added files in this attempt, or nil for the new snapshot's own.
	keptSequence *int64
	// tidy, if set, makes the commit a Tidy and receives its counts.
	tidy   *TidyResult
	dryRun bool

	// manifests holds those written so far by what they contain, for the next attempt to reuse.
	manifests map[string]manifest.Manifest
	// written are all files of all attempts, and used are those of the last.
	written []string
	used    map[string]bool
}

func newCommit(planned *Table, change Change) *commit {
	return &commit{
		Change: change, planned: planned, manifests: map[string]manifest.Manifest{},
		operationID: planned.newName(), snapshotID: 1 + rand.Int64N(math.MaxInt64),
	}
}

func (c *commit) run(ctx context.Context) (*Table, error) {
	committed, err := c.planned.update(ctx, func(fresh *Table) (*proposal, error) {
		c.used = map[string]bool{}
		return c.propose(ctx, fresh)
	})
	if errors.Is(err, catalog.ErrUnknownOutcome) {
		return nil, fmt.Errorf("%w (operation %s)", err, c.operationID)
	}
	storage.Discard(ctx, c.planned.Storage(), slices.DeleteFunc(c.written, func(path string) bool { return err == nil && c.used[path] })...)
	return committed, err
}

func (c *commit) propose(ctx context.Context, fresh *Table) (*proposal, error) {
	metadata := fresh.Metadata()
	if err := c.checkSchema(metadata.CurrentSchema()); err != nil {
		return nil, err
	}
	parent, err := c.readParent(ctx, fresh)
	if err != nil {
		return nil, fresh.staleIfExpired(ctx, err)
	}
	removed, err := c.removals(ctx, fresh, parent)
	if err != nil {
		return nil, err
	}
	rewrites, err := c.withDroppedSources(ctx, fresh, parent, parent.rewrites(removed, c.Scrub))
	if err != nil {
		return nil, err
	}
	if c.tidy != nil {
		*c.tidy = TidyResult{DeleteFilesRemoved: len(removed), ManifestsRewritten: len(slices.Concat(rewrites...))}
		if len(rewrites) == 0 || c.dryRun {
			return nil, nil
		}
	}
	updates, err := c.prepare(ctx, fresh)
	if err != nil {
		return nil, err
	}

	snapshot := c.newSnapshot(metadata)
	list, err := c.writeManifests(ctx, fresh, parent, rewrites, removed)
	if err != nil {
		return nil, err
	}
	if err := c.writeList(ctx, fresh, snapshot, list); err != nil {
		return nil, err
	}
	snapshot.Summary = c.summarize(parent, removed)

	main := metadata.Refs()[tablemeta.MainBranch]
	main.SnapshotID, main.SnapshotRefType = c.snapshotID, tablemeta.BranchRef
	return &proposal{
		requirements: []tablemeta.Requirement{fresh.Metadata().SameRef(tablemeta.MainBranch), metadata.SameSchema()},
		updates:      append(updates, tablemeta.AddSnapshot(*snapshot), tablemeta.SetRef(tablemeta.MainBranch, main)),
		landed: func(later *tablemeta.Metadata) bool {
			found := later.SnapshotByID(c.snapshotID)
			return found != nil && found.Summary != nil && found.Summary.Properties[operationIDKey] == c.operationID
		},
	}, nil
}

// staleIfExpired starts an attempt again if it could not read a snapshot that has expired meanwhile.
func (t *Table) staleIfExpired(ctx context.Context, err error) error {
	if err = t.explainMissing(ctx, err); errors.Is(err, ErrConflict) {
		return catalog.ErrStale
	}
	return err
}

func (c *commit) prepare(ctx context.Context, fresh *Table) (updates []tablemeta.Update, err error) {
	if c.Prepare == nil {
		return nil, nil
	}
	props, err := c.Prepare(ctx, fresh)
	if err != nil {
		return nil, err
	}
	set := iceberg.Properties{}
	var unset []string
	for key, value := range props {
		if value == "" {
			unset = append(unset, key)
		} else {
			set[key] = value
		}
	}
	if len(set) > 0 {
		updates = append(updates, tablemeta.SetProperties(set))
	}
	if len(unset) > 0 {
		updates = append(updates, tablemeta.RemoveProperties(unset...))
	}
	return updates, nil
}

func (c *commit) newSnapshot(metadata *tablemeta.Metadata) *tablemeta.Snapshot {
	snapshot := &tablemeta.Snapshot{
		SnapshotID: c.snapshotID,
		// History stays in order although another writer's clock is ahead.
		TimestampMs: max(time.Now().UnixMilli(), metadata.LastUpdatedMillis()),
		SchemaID:    new(metadata.CurrentSchema().ID),
	}
	if parent := metadata.CurrentSnapshot(); parent != nil {
		snapshot.ParentSnapshotID = new(parent.SnapshotID)
	}
	if metadata.Version() >= 2 {
		snapshot.SequenceNumber = metadata.LastSequenceNumber() + 1
	}
	return snapshot
}

// TidyResult reports a Tidy.
type TidyResult struct {
	DeleteFilesRemoved int
	ManifestsRewritten int
}

// Tidy drops delete files that apply to no data file and merges small manifests.
// It commits only if there is something to do.
func (t *Table) Tidy(ctx context.Context, dryRun bool) (TidyResult, error) {
	c := newCommit(t, Change{Operation: tablemeta.OpReplace})
	c.tidy, c.dryRun = &TidyResult{}, dryRun
	if _, err := c.run(ctx); err != nil {
		return TidyResult{}, err
	}
	return *c.tidy, nil
}

// AssignRowIDs gives the rows of a table that was just upgraded to format 3 their ids, by a snapshot that changes no file.
// Any commit does that, so a job of several commits would otherwise outdate its own copies of rows with its first.
func (t *Table) AssignRowIDs(ctx context.Context) (*Table, error) {
	if current := t.Metadata().CurrentSnapshot(); t.Metadata().Version() < 3 || current == nil || current.FirstRowID != nil {
		return t, nil
	}
	return t.Commit(ctx, Change{Operation: tablemeta.OpReplace})
}
